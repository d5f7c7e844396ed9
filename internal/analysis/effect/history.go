package effect

import "slices"

// Step is the last thing that has happened on the way to a command. Only the commands that may
// switch a branch or a context, or move content, are steps. Nil is the start of the line.
type Step struct {
	Kind StepKind
	// Run is an index of [Effects.Runs]. A meeting has none.
	Run    int
	Before *Step
	// Other is the second path of a meeting.
	Other *Step
	// Test is the one that has failed, at a step of the kind [Lacking].
	Test *FileTest
}

// FileTest asks whether a file is there.
type FileTest struct {
	// Operator is -e, -f, -d or -s.
	Operator string
	Path     string
}

// StepKind is what is known of a step.
type StepKind uint8

// The kinds of step.
const (
	// Possible is a command that may or may not have run.
	Possible StepKind = iota
	// Attempted is a command that has run. Even one that fails may have had its effect.
	Attempted
	// Succeeded is a command that has run without an error.
	Succeeded
	// Meeting is where two paths through the line come together.
	Meeting
	// Lacking is where a test has not found a file.
	Lacking
)

// Meet returns the step at which two paths come together.
func Meet(first, second *Step) *Step {
	switch {
	case first == second, first.includes(second):
		return first
	case second.includes(first):
		return second
	}
	return &Step{Kind: Meeting, Before: first, Other: second}
}

// includes reports whether a step is an attempt and the other is its success, or the other only adds a test to it.
func (s *Step) includes(other *Step) bool {
	if other != nil && other.Kind == Lacking && other.Before == s {
		return true
	}
	if s == nil || other == nil {
		return false
	}
	return s.Kind == Attempted && other.Kind == Succeeded && s.Run == other.Run
}

// Transition returns what may hold after a command succeeds, given what held before it. It also
// reports whether the command is sure to succeed.
type Transition[S comparable] func(before S, run int) (after []S, sure bool)

// Replay returns each state that the earlier commands of the line may have left for one of its
// runs. It reports false when they are too many to follow.
func Replay[S comparable](effects *Effects, run int, start S, transition Transition[S]) ([]S, bool) {
	return ReplayWithout(effects, run, start, transition, func(*FileTest) bool { return false })
}

// ReplayWithout is [Replay] without the paths on which a test has failed that surely passes.
// If those are all, there are no states.
func ReplayWithout[S comparable](
	effects *Effects, run int, start S, transition Transition[S], passes func(*FileTest) bool,
) ([]S, bool) {
	if IsTooLarge(effects.Err) {
		return nil, false // The commands were only skimmed, in no reliable order.
	}
	r := replayer[S]{start: start, transition: transition, passes: passes, remaining: effects.workPerRun()}
	states := r.statesAfter(effects.Runs[run].History)
	return states, r.remaining >= 0
}

// workPerRun bounds the steps or files that are looked at for one run. Each run may be asked
// about, so it shrinks as the line grows.
func (e *Effects) workPerRun() int {
	const perRun, perLine = 4000, 400_000
	return min(perRun, perLine/len(e.Runs))
}

type replayer[S comparable] struct {
	start      S
	transition Transition[S]
	passes     func(*FileTest) bool
	remaining  int
	done       map[*Step][]S
}

func (r *replayer[S]) statesAfter(step *Step) []S {
	if step == nil {
		return []S{r.start}
	}
	if states, isDone := r.done[step]; isDone {
		return states
	}
	r.remaining--
	if r.remaining < 0 {
		return nil
	}
	var states []S
	before := r.statesAfter(step.Before)
	switch {
	case step.Kind == Meeting:
		states = r.add(slices.Clone(before), r.statesAfter(step.Other)...)
	case step.Kind != Lacking:
		states = r.apply(step, before)
	case !r.passes(step.Test):
		states = before
	}
	if r.done == nil {
		r.done = map[*Step][]S{}
	}
	r.done[step] = states
	return states
}

func (r *replayer[S]) apply(step *Step, before []S) (states []S) {
	for _, state := range before {
		if r.remaining < 0 {
			break
		}
		after, sure := r.transition(state, step.Run)
		states = r.add(states, after...)
		mayHaveFailed := step.Kind == Attempted && !sure
		if mayHaveFailed || step.Kind == Possible {
			states = r.add(states, state)
		}
	}
	return states
}

func (r *replayer[S]) add(states []S, more ...S) []S {
	for _, state := range more {
		r.remaining--
		if !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	return states
}
