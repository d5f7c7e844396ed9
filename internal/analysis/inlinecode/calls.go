package inlinecode

import (
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/catalog/program"
)

// call notes what a call does with its literals, and returns its value if that is still one.
// A receiver is the literal that a method is called on, such as a Path.
func (s *scanner) call(callee string, receiver []string, args [][]string) []string {
	callee = strings.ToLower(callee)
	owner, method, ok := strings.Cut(callee, ".")
	if !ok {
		owner = ""
		method = callee
	}
	method = strings.TrimSuffix(method, "sync")
	if receiver != nil {
		args = append([][]string{receiver}, args...)
	}
	if method == "home" || method == "homedir" {
		return []string{"~"}
	}
	words := s.flatten(args)
	if words == nil {
		return nil
	}
	switch method {
	case "path", "purepath", "pathname", "joinpath", "join", "resolve", "expanduser", "expand_path",
		"abspath", "realpath", "normpath", "str":
		if method == "join" && receiver != nil {
			return nil // a string's join
		}
		return []string{s.limited(strings.Join(words, "/"))}
	case "glob", "iglob":
		return []string{s.limited(strings.Join(words, "/"))}
	case "rglob":
		return []string{s.limited(strings.Join(words, "/**/"))}
	case "iterdir":
		var paths []string
		for _, name := range s.listedNames() {
			paths = append(paths, s.limited(words[0]+"/"+name))
		}
		return paths
	case "listdir", "readdir":
		return s.listedNames()
	case "filter":
		return receiver
	case "split":
		fields := strings.Fields(words[0])
		return fields[:min(len(fields), maxWords)]
	case "format":
		return words[:1]
	case "system", "popen", "popen3", "exec", "execfile", "execute", "execa", "spawn", "run", "call", "check_call",
		"check_output", "getoutput", "getstatusoutput", "shell_exec", "passthru", "proc_open", "capture2", "capture3",
		"command", "script", "create_subprocess_shell", "create_subprocess_exec", "sh", "run_cmd", "run_command":
		isSQL := method == "execute" && owner != "os"
		if receiver == nil && !isSQL {
			s.process(args[0], words)
		}
	case "execl", "execlp", "execv", "execvp": // the program, then its name again
		s.use(Exec, words[1:]...)
	case "get", "post", "put", "patch", "head", "fetch", "request", "urlopen", "urlretrieve", "uri":
		s.fetches(words)
	default:
		if takesPath(owner, method, receiver != nil) {
			s.fileCall(method, words)
		}
	}
	return nil
}

// process takes one string for shell text, and a list, or a name and a list, for a command.
func (s *scanner) process(first, words []string) {
	isText := len(first) == 1 && (len(words) == 1 || strings.ContainsAny(first[0], " \n"))
	if isText {
		s.use(Shell, first[0])
	} else {
		s.use(Exec, words...)
	}
}

// fetches notes the URLs among the first two words, and reports whether there is any.
func (s *scanner) fetches(words []string) (found bool) {
	for _, word := range words[:min(2, len(words))] {
		if strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://") {
			s.use(Fetch, word)
			found = true
		}
	}
	return found
}

// isFileModule reports whether a name is that of a module for files.
func isFileModule(owner string) bool {
	switch owner {
	case "os", "fs", "promises", "shutil", "file", "io", "fileutils", "deno", "bun":
		return true
	}
	return false
}

// takesPath is false for a verb that is about lists or text, unless it is called on something for files.
func takesPath(owner, method string, onLiteral bool) bool {
	switch method {
	case "new", "foreach", "remove", "delete", "replace", "copy", "move":
		return isFileModule(owner)
	case "write", "binwrite":
		return isFileModule(owner) || onLiteral
	case "input":
		return owner == "fileinput"
	}
	return true
}

func (s *scanner) fileCall(method string, words []string) {
	switch method {
	case "open", "fopen", "new":
		isURL := s.fetches(words)
		if !isURL {
			s.open(words)
		}
	case "read", "readfile", "readtextfile", "read_text", "read_bytes", "readlines", "binread", "foreach",
		"createreadstream", "file", "slurp", "read_file", "file_get_contents", "load_file", "load_dotenv",
		"dotenv_values", "parse_ini_file", "read_csv", "read_json", "require", "input":
		isURL := s.fetches(words)
		if !isURL {
			s.use(Read, words[0])
		}
	case "write", "binwrite", "writefile", "writetextfile", "write_text", "write_bytes",
		"createwritestream", "file_put_contents", "to_csv", "truncate":
		s.use(Write, words[0])
	case "appendfile", "touch", "chmod", "mkdir", "makedirs":
		s.write(words[0], true)
	case "unlink", "rmdir", "rm_f", "remove", "delete":
		s.use(Remove, words[0])
	case "rmtree", "rm", "rm_r", "rm_rf", "remove_tree", "remove_dir", "rimraf":
		s.use(RemoveTree, words[0])
	case "copy", "copy2", "copyfile", "copytree", "cp":
		s.transfer(Copy, words)
	case "rename", "move", "mv", "replace":
		s.transfer(Move, words)
	}
}

func (s *scanner) transfer(kind Kind, words []string) {
	if len(words) > 1 && words[0] != "" && words[1] != "" {
		s.note(Use{Kind: kind, Words: words[:2]}, 2)
	}
}

// write notes a write, which may keep what the file holds.
func (s *scanner) write(name string, adds bool) {
	count := len(s.uses)
	s.use(Write, name)
	for i := count; i < len(s.uses); i++ {
		s.uses[i].Adds = adds
	}
}

// open reads open(path, mode), and Perl's open(HANDLE, "<", path) and open(HANDLE, "<path").
func (s *scanner) open(words []string) {
	const longestMode = 4 // Anything longer is an encoding.
	name := words[0]
	mode := ""
	if len(words) > 1 {
		mode = words[1]
	}
	if s.language == program.Ruby && name == s.unknown {
		name, mode = s.perlOpen(words)
	}
	if len(mode) > longestMode && mode != s.unknown {
		mode = ""
	}
	if strings.ContainsAny(mode, "wax+") {
		replaces := strings.Count(mode, "w") == 1 // Perl's >> has become ww.
		s.write(name, !replaces)
	}
	if !strings.ContainsAny(mode, "wax") {
		s.use(Read, name)
	}
}

// perlOpen returns the path and the mode of Perl's open, with w in place of >.
func (s *scanner) perlOpen(words []string) (name, mode string) {
	known := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == s.unknown })
	joined := strings.Join(known, " ")
	name = strings.TrimLeft(joined, "<>+ ")
	mode = joined[:len(joined)-len(name)]
	return name, strings.ReplaceAll(mode, ">", "w")
}
