//go:build linux

package live

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/dev/jailtest"
)

type object = map[string]any

// Play takes on a role and exits, if this program was started inside a jail. Otherwise it returns.
func Play() {
	var err error
	self, _ := os.Executable() // Without a path there is no role.
	switch self {
	case driverPath:
		err = drive()
	case inertBash, inertZsh:
		err = inertShell()
	case ListeningShell:
		err = jailtest.ExecUnderListener(append([]string{"/bin/bash"}, os.Args[1:]...))
	case serverPath:
		err = serveTools(os.Args[1:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// inertShell replaces the Bash tool's shell. Claude Code's probes at start-up run for
// real, since what they learn changes its decisions. A tool's command, which it ends by
// saving the working folder, does not.
func inertShell() error {
	if strings.Contains(strings.Join(os.Args, " "), "pwd -P >|") {
		return nil
	}
	return syscall.Exec("/bin/bash", append([]string{"/bin/bash"}, os.Args[1:]...), os.Environ())
}

// serveTools is an MCP server on the standard streams, whose tools all answer "ok".
func serveTools(names []string) error {
	var tools []object
	for _, name := range names {
		tools = append(tools, object{"name": name, "inputSchema": object{"type": "object"}})
	}
	in := jsontext.NewDecoder(os.Stdin)
	out := jsontext.NewEncoder(os.Stdout)
	for {
		var request struct {
			ID     any    `json:"id"`
			Method string `json:"method"`
			Params object `json:"params"`
		}
		err := json.UnmarshalDecode(in, &request)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		reply := object{"jsonrpc": "2.0", "id": request.ID}
		switch request.Method {
		case "initialize":
			reply["result"] = object{
				"protocolVersion": request.Params["protocolVersion"],
				"capabilities":    object{"tools": object{}},
				"serverInfo":      object{"name": "stub", "version": "1"},
			}
		case "tools/list":
			reply["result"] = object{"tools": tools}
		case "tools/call":
			reply["result"] = object{"content": []object{{"type": "text", "text": "ok"}}}
		default:
			reply["error"] = object{"code": -32601, "message": "unknown method"}
		}
		if request.ID != nil {
			if err := json.MarshalEncode(out, reply); err != nil {
				return err
			}
		}
	}
}
