package rewrite

import (
	"slices"
	"strings"

	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file refuses to change what a pragma speaks of, whether that is a directive or a `_Pragma`.

type pragma struct {
	tree.Span
	target    tree.Span // the next statement
	coversAll bool      // OpenMP's and OpenACC's describe all of the target; others only its outer loop
	needs     []string  // the names in its clauses, of whose use there the graph knows nothing
}

func (f *function) findPragmas() (found []pragma) {
	var all []*lower.Part
	for _, p := range f.file.Pragmas {
		family, _, _ := strings.Cut(strings.TrimSpace(p.Text), " ")
		if !f.old.Body.Holds(p.Start) || family == "scop" || family == "endscop" {
			continue
		}
		if all == nil {
			all = lower.Flatten(f.old.Body.Kids...)
		}
		// A macro may make both the pragma and the statement.
		made := pragma{Span: p.Span, coversAll: p.IsParallel()}
		if i := slices.IndexFunc(all, func(part *lower.Part) bool { return part.Start >= p.Start }); i >= 0 {
			made.target = all[i].Span
		}
		if made.coversAll {
			read, listed := p.Operands()
			inTarget := f.file.WordsIn(made.target)
			made.needs = append(read, slices.DeleteFunc(listed, func(name string) bool { return slices.Contains(inTarget, name) })...)
		}
		found = append(found, made)
	}
	return found
}

// checkPragmas refuses to change a statement to which a pragma applies, or to restructure statements among which one
// lies.
func (f *function) checkPragmas(changed tree.Span, restructured bool) {
	for _, p := range f.pragmas {
		touched := p.target.Start < changed.End && changed.Start < p.target.End
		if touched && p.coversAll || restructured && (changed.Holds(p.target.Start) || changed.Holds(p.Start)) {
			f.refuse(p.Start, "this pragma may not hold of the rewritten code")
		}
		for _, name := range p.needs {
			if slices.Contains(f.file.WordsIn(changed), name) || f.file.Hides(changed, name) {
				f.refuse(p.Start, "this pragma uses %s, which the rewritten code names", name)
			}
		}
	}
}
