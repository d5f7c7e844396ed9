// Package seccomp shows one process the system calls of others, by Linux's user notification.
//
// [Start] runs a program under a filter that its descendants cannot shed. Each trapped call waits until the
// [Listener] lets it continue or fails it. A [Thread] reads the call's arguments from the caller.
// The kernel reads them again afterwards, so a program that changes them in between gets past any check.
//
// The package is empty except on Linux for amd64 and arm64.
package seccomp
