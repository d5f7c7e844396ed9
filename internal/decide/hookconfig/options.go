package hookconfig

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// HookOptions are the flags of guardrail's own hook. They come from the arguments in its
// entry alone, which no project's file or variable reaches.
type HookOptions struct {
	// Agent is the value of --host. When it is empty, the payload tells which agent calls.
	Agent string
	// [HookOptions.Switches] describes these.
	Approve, Observe, NoLog bool
	Watch, Strict, Require  bool
	// IfMissing is advice for a user whose binary is gone. The hook ignores it. It is an argument
	// because Claude Code shows an entry's arguments when it cannot start the program.
	IfMissing string
}

// ApproveUsage describes --approve, which other commands have too.
const ApproveUsage = "lift the prompts that have no reason beyond a command's syntax"

// Switch is a flag of the hook that needs no value.
type Switch struct {
	Name, Usage string
	On          *bool
}

// Switches returns the hook's switches, each bound to its field.
func (o *HookOptions) Switches() [6]Switch {
	return [...]Switch{
		{Name: "approve", Usage: ApproveUsage, On: &o.Approve},
		{Name: "observe", Usage: "log what would be stopped, and stop nothing", On: &o.Observe},
		{Name: "no-log", Usage: "keep no audit log", On: &o.NoLog},
		{Name: "watch", Usage: "hold scripts and programs to the rules while they run (Linux)", On: &o.Watch},
		{Name: "strict", Usage: "with --watch, drop the exemptions that keep ordinary tools working", On: &o.Strict},
		{Name: "require", Usage: "with --watch, refuse a command that cannot be watched", On: &o.Require},
	}
}

// Args returns the options as the hook's arguments.
func (o HookOptions) Args() []string {
	var args []string
	if o.Agent != "" {
		args = append(args, "--host", o.Agent)
	}
	for _, each := range o.Switches() {
		if *each.On {
			args = append(args, "--"+each.Name)
		}
	}
	if o.IfMissing != "" {
		args = append(args, "--if-missing="+o.IfMissing)
	}
	return args
}

// OnlySwitches returns the options that a user chooses, without those that install adds.
func (o HookOptions) OnlySwitches() HookOptions {
	o.Agent = ""
	o.IfMissing = ""
	return o
}

// WithoutWatch returns the options for an agent that has no prefix.
func (o HookOptions) WithoutWatch() HookOptions {
	o.Watch = false
	o.Strict = false
	o.Require = false
	return o
}

// Validate refuses options with which no hook should be installed.
func (o HookOptions) Validate() error {
	if o.Observe && o.NoLog {
		return errors.New("--observe only logs, so with --no-log the hook would do nothing")
	}
	if !o.Watch && (o.Strict || o.Require) {
		return errors.New("--strict and --require are about the watch, so they need --watch")
	}
	if o.Observe && o.Require {
		return errors.New("--observe stops nothing, so it cannot go with --require")
	}
	return nil
}

// ParseHookOptions reads the hook's arguments. It returns the first error, but reads on, so that
// a hook which only observes blocks nothing even when another of its flags is wrong.
func ParseHookOptions(args []string) (HookOptions, error) {
	var options HookOptions
	var firstErr error
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		valueFollows := arg == "--host" && len(args) > 0 && !strings.HasPrefix(args[0], "-")
		if valueFollows {
			arg += "=" + args[0]
			args = args[1:]
		}
		firstErr = cmp.Or(firstErr, options.set(arg))
	}
	return options, firstErr
}

// set takes one --name or --name=value.
func (o *HookOptions) set(arg string) error {
	flag, value, hasValue := strings.Cut(arg, "=")
	if !strings.HasPrefix(flag, "-") {
		return errors.New("the hook takes no argument such as " + arg)
	}
	if flag == "--if-missing" {
		o.IfMissing = value
		return nil
	}
	if flag == "--host" {
		if value == "" {
			return errors.New("--host needs the name of an agent")
		}
		o.Agent = value
		return nil
	}
	for _, each := range o.Switches() {
		if flag != "--"+each.Name {
			continue
		}
		if !hasValue {
			value = "true"
		}
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%s takes true or false, not %q", flag, value)
		}
		*each.On = on
		return nil
	}
	return errors.New("unknown flag: " + flag)
}
