package shell

import (
	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

// handler is the code for what a program does beyond the roles of its arguments. Each field is
// one step of the analysis of a command, and is nil where the usual step serves.
type handler struct {
	// prepare changes the command's own state before anything else is done.
	prepare func(*analyzer, *command)
	// run takes the place of all the steps below.
	run func(*analyzer, *command)

	// walk says how the program goes through the folders that it is given.
	walk func(*analyzer, *command) walk
	// arguments takes the place of the usual reading of the arguments.
	arguments func(*analyzer, *command, walk)
	// implied records the files and hosts that no argument names.
	implied func(*analyzer, *command)
	// access corrects what one argument's role says, and returns the word for the path.
	access func(a *analyzer, c *command, argument program.Argument, word string, file *effect.File) string

	// script returns the shell text that an argument with the role Script amounts to.
	script func(*command, program.Argument) string
	// launch corrects the words of the command that the program runs.
	launch func(a *analyzer, c *command, words []string) []string
	// configured runs the commands that the program's configuration adds.
	configured func(*analyzer, *command)
	// opensShell reports whether the program hands its standard input to a shell.
	opensShell func(*command) bool

	// stores notes the text that the program puts in files.
	stores func(*analyzer, *command)
	// output returns what the program prints.
	output func(*analyzer, *command) string
}

// handler returns the code that the program's row names. It is a switch, so that the hook has
// no table to build when it starts.
//
//nolint:gocyclo // It is a flat list, with one case for each handler.
func (c *command) handler() handler {
	switch c.Handler {
	case program.HandleAt:
		return handler{opensShell: atOpensShell}
	case program.HandleAWSVault:
		return handler{prepare: (*analyzer).openVault, configured: (*analyzer).vaultLaunch}
	case program.HandleCmd:
		return handler{run: (*analyzer).startCmd}
	case program.HandleDeno:
		return handler{configured: (*analyzer).denoPackage}
	case program.HandleEnv:
		return handler{prepare: (*analyzer).clearEnvironment, script: envScript, launch: (*analyzer).envLaunch}
	case program.HandleFd:
		return handler{run: (*analyzer).fd}
	case program.HandleFind:
		return handler{run: (*analyzer).find}
	case program.HandleGo:
		return handler{configured: (*analyzer).goPackage}
	case program.HandleHatch:
		return handler{launch: (*analyzer).hatchLaunch}
	case program.HandleLogin:
		return handler{opensShell: loginOpensShell}
	case program.HandleNix:
		return handler{launch: (*analyzer).nixLaunch}
	case program.HandleParallel:
		return handler{run: (*analyzer).parallel}
	case program.HandlePowerShell:
		return handler{run: (*analyzer).startPowerShell}
	case program.HandleSudo:
		return handler{opensShell: sudoOpensShell}
	case program.HandleUv:
		return handler{launch: (*analyzer).uvLaunch}
	case program.HandleXargs:
		return handler{run: (*analyzer).xargs}

	case program.HandleAck:
		return handler{walk: (*analyzer).ackWalk, output: (*analyzer).searchOutput}
	case program.HandleAg:
		return handler{walk: (*analyzer).agWalk, output: (*analyzer).searchOutput}
	case program.HandleDiff:
		return handler{walk: (*analyzer).diffWalk}
	case program.HandleGit:
		return handler{
			walk:       (*analyzer).gitWalk,
			implied:    (*analyzer).gitImplied,
			access:     (*analyzer).gitAccess,
			configured: (*analyzer).gitConfigured,
			output:     (*analyzer).gitOutput,
		}
	case program.HandleGrep:
		return handler{walk: (*analyzer).grepWalk, output: (*analyzer).grepOutput}
	case program.HandleLs:
		return handler{output: (*analyzer).lsOutput}
	case program.HandleRipgrep:
		return handler{walk: (*analyzer).ripgrepWalk, output: (*analyzer).searchOutput}

	case program.HandleApplyPatch:
		return handler{run: (*analyzer).applyPatch}
	case program.HandleCloudCopy:
		return handler{walk: (*analyzer).cloudCopyWalk}
	case program.HandleCp:
		return handler{walk: (*analyzer).cpWalk}
	case program.HandleCurl:
		return handler{implied: (*analyzer).curlImplied}
	case program.HandleDocker:
		return handler{implied: (*analyzer).dockerImplied, launch: (*analyzer).dockerLaunch}
	case program.HandleMkdir:
		return handler{implied: (*analyzer).noteFolders}
	case program.HandleRsync:
		return handler{walk: (*analyzer).rsyncWalk, implied: (*analyzer).rsyncRemote}
	case program.HandleScp:
		return handler{walk: (*analyzer).scpWalk}
	case program.HandleSocat:
		return handler{implied: (*analyzer).socatAddresses}
	case program.HandleTar:
		return handler{walk: (*analyzer).tarWalk, arguments: (*analyzer).tarArguments}
	case program.HandleTee:
		return handler{stores: (*analyzer).teeStores, output: (*analyzer).teeOutput}
	case program.HandleUnzip:
		return handler{implied: (*analyzer).unzipExtracts}
	case program.HandleWget:
		return handler{implied: (*analyzer).wgetImplied}
	case program.HandleZip:
		return handler{walk: (*analyzer).zipWalk}

	case program.HandleBasename:
		return handler{output: (*analyzer).basenameOutput}
	case program.HandleCat:
		return handler{output: (*analyzer).catOutput}
	case program.HandleDirname:
		return handler{output: (*analyzer).dirnameOutput}
	case program.HandleEcho:
		return handler{output: (*analyzer).echoOutput}
	case program.HandleGetopt:
		return handler{output: (*analyzer).getoptOutput}
	case program.HandleHeadOrTail:
		return handler{output: (*analyzer).headOutput}
	case program.HandleMktemp:
		return handler{output: (*analyzer).mktempOutput}
	case program.HandlePrintf:
		return handler{output: (*analyzer).printfOutput}
	case program.HandlePwd:
		return handler{output: (*analyzer).pwdOutput}
	case program.HandleReadlink:
		return handler{output: (*analyzer).readlinkOutput}
	case program.HandleRealpath:
		return handler{output: (*analyzer).realpathOutput}
	case program.HandleReorder:
		return handler{output: (*analyzer).reorderedOutput}
	case program.HandleTr:
		return handler{output: (*analyzer).trOutput}
	case program.HandleWhich:
		return handler{output: (*analyzer).whichOutput}
	}
	return handler{}
}
