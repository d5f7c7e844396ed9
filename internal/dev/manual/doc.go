// Package manual holds the tests of the documentation: its size, its links and its examples.
// They also write the command reference:
//
//	go test ./internal/dev/manual -update
//
// The transcripts in the pages are run by the tests of package cli.
package manual
