// Package benchmark measures the hook, the commands and the library, as ratios within one run:
//
//	go test ./internal/dev/benchmark -run xxx -bench .
//
// CONTRIBUTING.md explains each figure. The tests hold what the times follow from, such as
// the binary's size, to budgets. No command of a payload is ever run.
package benchmark
