package lang

import (
	"strings"

	"transcheck/ir"
)

// A Refusal says why the changes to one function cannot be written in its language.
type Refusal struct {
	Func string    // its name in the program
	Err  *ir.Error // the place and the cause
	// Changes holds the places, in the list that [File.Write] was given, of the changes at fault. If no narrower set
	// is known, it holds all the changes to the function. Without them, the others may still be refused.
	Changes []int
	// IsWorse says that the changes are optional, and could be written but would only make the text worse.
	IsWorse bool
}

// Refusals is the error of [File.Write] when some functions cannot be written. All the others can. A function has
// one refusal for each place that was found to be at fault.
type Refusals []Refusal

func (rs Refusals) Error() string {
	lines := make([]string, len(rs))
	for i, r := range rs {
		lines[i] = r.Err.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the Err of each refusal.
func (rs Refusals) Unwrap() []error {
	errs := make([]error, len(rs))
	for i, r := range rs {
		errs[i] = r.Err
	}
	return errs
}
