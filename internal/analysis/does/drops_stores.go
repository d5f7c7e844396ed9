package does

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// redisWipes judges the command in the arguments, or else those on the standard input.
func (d *dropper) redisWipes() Finding {
	flushed := wipes("every key of a Redis database", "delete the keys by name, or ask the user to run it")
	commands := []string{strings.Join(d.Positionals(), " ")}
	isSocket := d.Takes(program.Host) || d.Takes(program.URL) // as nc is
	if Gives(d.Run, "--cluster") {
		commands = d.Positionals() // as in --cluster call HOST FLUSHALL
	} else if commands[0] == "" || isSocket {
		commands = strings.Split(d.input(), "\n")
	}
	for _, command := range commands {
		verb, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(command)), " ")
		isWipingScript := glob.Any("*flushall* *flushdb*", rest) || glob.Escaped(`*del*keys*'\*'*`, rest)
		scriptWipes := verb == "eval" && isWipingScript
		deletesAll := program.Lists("del unlink", verb) && !effect.Known(rest) && d.listsEveryKey()
		if program.Lists("flushall flushdb", verb) || scriptWipes || deletesAll {
			return flushed
		}
	}
	return nothing
}

// listsEveryKey reports whether an earlier command has listed the keys of Redis without a pattern.
func (d *dropper) listsEveryKey() bool {
	return slices.ContainsFunc(d.analysis.Runs[:d.index], func(run effect.Run) bool {
		if run.Name != d.Name {
			return false
		}
		pattern, hasPattern := run.Value("--pattern")
		scansAll := run.Has("--scan") && (!hasPattern || pattern == "*")
		return scansAll || slices.Equal(run.Positionals(), []string{"keys", "*"})
	})
}

// requestWipes judges curl and its like.
func (d *dropper) requestWipes() Finding {
	body := d.requestBody()
	method, _ := d.Value("--request")
	if len(d.Path) > 0 {
		method = d.Path[0]
	}
	if body != "" {
		method = cmp.Or(method, "POST")
	}
	result := nothing
	for argument := range d.Arguments() {
		if argument.Role == program.URL && method != "" {
			result = worse(result, d.storeWipes(strings.ToUpper(method), argument.Text, body))
		}
	}
	return result
}

func (d *dropper) requestBody() string {
	var body strings.Builder
	for _, data := range Values(d.Run, "-d --data-binary --data-raw --data-urlencode --json") {
		body.WriteString(data)
	}
	return body.String()
}

func (d *dropper) storeWipes(method, address, body string) Finding {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	address, query, _ := strings.Cut(address, "?")
	host, route, _ := strings.Cut(address, "/")
	hosts := []string{host}
	if !effect.Known(host) {
		hosts = append(hosts, expandedNames(d.Part)...)
	}
	var words []program.Argument
	for word := range strings.FieldsFuncSeq(route, func(c rune) bool { return c == '/' }) {
		words = append(words, program.Argument{Text: word})
	}
	for _, request := range program.StoreRequests {
		isStore := slices.ContainsFunc(hosts, func(host string) bool {
			return glob.Any(request.Hosts, strings.ToLower(host))
		})
		if !isStore || !program.Lists(request.Methods, method) {
			continue
		}
		if request.SQL {
			parameters, _ := url.ParseQuery(query)
			return d.scriptWipes(program.AnySQL, parameters.Get("query")+" "+strings.TrimPrefix(body, "query="), 0)
		}
		hasBody := glob.Escaped(cmp.Or(request.Body, "*"), strings.Join(strings.Fields(body), ""))
		if hasBody && matchesCommand(request.Paths, words) {
			return wipes(request.What, "")
		}
	}
	return nothing
}
