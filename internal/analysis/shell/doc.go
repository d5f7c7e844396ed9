// Package shell works out what a command line would do, without running any of it.
// [Parse] reads a Bash line, once for both readings; [Analyze] yields its effects.
//
// The files are in four groups:
//
//   - The language: parse, flow, loops, functions, expand, parameters, declare, builtins, cd,
//     redirect, state and merge. skim takes over past a limit, and powershell reads that language.
//   - Any program, by the roles and traits in its row of the program table: command, launch,
//     scripts, arguments, copies, hosts, paths, walk and listings.
//   - The scripts and tasks that a line runs: follow has the bounds and starts their shells,
//     follow_scripts finds the files, and installed and loads say what to leave alone. Their code is
//     read more closely than the line's: choices, conditions, alternatives, jumps and positionals.
//   - Single programs: the files named program_*. A row names its handler, and handlers says
//     which of these functions that is. No other file knows a program by name.
package shell
