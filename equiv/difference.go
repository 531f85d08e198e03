package equiv

import (
	"fmt"
	"slices"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Kind is the way in which two runs differ.
type Kind uint8

// The kinds of difference.
const (
	Events  Kind = iota + 1 // their reads and writes diverge
	Faults                  // the new program faults
	RunsOn                  // the original ends, and the new program does not
	Outcome                 // the result, an array or a cell ends up otherwise
)

// A Difference is an input on which the new program is not correct, and the first thing that shows it.
type Difference struct {
	Input *interp.Input
	Kind  Kind
	Runs  [2]*interp.Result // without their events
	// Agreed is the number of events that the runs share, and Next is the one after them: nil if a run has no more.
	Agreed int
	Next   [2]*interp.Event
	// Cause, if not empty, is a rule of the programs' own language that the new one breaks, and its graph does not.
	Cause string
	// Calls, if not empty, are those that lead from the start of the program to the runs, whose own call is the last.
	// Input is then the one after which the programs' statics first differ, or else the last.
	Calls []*interp.Input

	files  [2]string
	target *target
	doubt  doubt // if it is doubtful
	// endless says how it was shown that the run which was cut off goes on for ever, if it was.
	endless string
}

// Lines says what differs, for a person to read.
func (d *Difference) Lines() []string {
	if d.Cause != "" {
		return []string{"the new program goes wrong: " + d.Cause}
	}
	var lines []string
	switch d.Kind {
	case Events:
		lines = []string{fmt.Sprintf("event %d differs:", d.Agreed+1), "  " + d.next(Old), "  " + d.next(New)}
		if d.callsAlike() && d.Next[Old].String() == d.Next[New].String() && d.Next[Old].Call.Callee.Identity == "" {
			lines = append(lines, d.Next[Old].Call.Callee.Name+" finds other values in the memory that it can reach")
		}
	case Faults, RunsOn:
		lines = []string{"the new program goes wrong:", "  " + d.next(Old), "  " + d.next(New)}
		if d.Kind == RunsOn && d.endless == "" {
			lines[0] = "the new program takes far longer:"
		}
	case Outcome:
		what, was, is := d.firstChange()
		lines = []string{what + " differs:", "  " + d.files[Old] + ": " + was, "  " + d.files[New] + ": " + is}
	}
	if order := d.Input.Schedule; order != interp.InOrder {
		lines = slices.Insert(lines, 0, "with the iterations of each parallel loop run "+order.String()+",")
	}
	if len(d.Calls) > 1 {
		lines = slices.Concat([]string{"in the last of these calls, from the start of the program,"}, callLines(d.Calls), lines)
	}
	if d.Runs[Old].Status != interp.OK && d.endless != "" {
		lines = append(lines, "the original can go on reading or writing for ever: "+d.endless)
	}
	return lines
}

func callLines(calls []*interp.Input) (lines []string) {
	for _, in := range calls {
		lines = append(lines, "  "+abbreviated(in.String()))
	}
	return lines
}

// firstChange prefers a part of the outcome that a caller sees to a static.
func (d *Difference) firstChange() (what, was, is string) {
	what, was, is = interp.FirstChange(d.Runs[Old], d.Runs[New])
	if what == "" {
		return "", "", ""
	}
	if seen, seenWas, seenIs := interp.FirstVisibleChange(d.Runs[Old], d.Runs[New]); seen != "" {
		return seen, seenWas, seenIs
	}
	return what, was, is
}

// callsAlike reports whether the events that differ are calls to one function, with the same numbers as arguments.
func (d *Difference) callsAlike() bool {
	if d.Kind != Events || d.Next[Old] == nil || d.Next[New] == nil {
		return false
	}
	a, b := d.Next[Old].Call, d.Next[New].Call
	return a != nil && b != nil && a.Callee.Name == b.Callee.Name && slices.EqualFunc(a.Args, b.Args, func(x, y interp.Value) bool {
		return x.Type.Kind >= ir.Pointer && y.Type.Kind >= ir.Pointer || x.Same(y)
	})
}

// next says what one side does after the events that agree.
func (d *Difference) next(side int) string {
	switch run, file := d.Runs[side], d.files[side]; {
	case d.Next[side] != nil:
		return fmt.Sprintf("%s:%d: %s", file, d.Next[side].Node.Line, d.Next[side])
	case run.Status == interp.OK:
		return fmt.Sprintf("%s: ends after %s", file, words.Count(run.Steps, "step"))
	case run.Status == interp.Fault:
		return fmt.Sprintf("%s:%d: faults: %s", file, run.Node.Line, run.Cause)
	case d.Kind == RunsOn && d.endless != "":
		return fmt.Sprintf("%s:%d: never ends: %s", file, run.Node.Line, d.endless)
	default:
		return fmt.Sprintf("%s:%d: is still running after %d steps", file, run.Node.Line, run.Steps)
	}
}
