package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// This file writes `#pragma omp parallel for` above each loop that has been marked as parallel. The function has no
// other change, so the loop keeps its text. What OpenMP asks of its header is in openmp_header.go, and the sums that must
// be done in an unsigned type are in openmp_reduction.go. If anything has to be tested first, the result is
//
//	if (conditions) { pragma and loop } else { loop }
//
// An `if` clause would not do: it leaves the private copies in place, and the count of iterations fixed at the start.

// A parallelLoop is one attempt at the text of a marked loop.
type parallelLoop struct {
	*writer
	loopnest.Counted
	part *lower.Part
	mark *ir.Parallel

	accumulators map[*ir.Var]string // the names that stand for reductions within the loop
}

// newlyMarked returns the old tests of the loops that have gained a mark.
func (f *function) newlyMarked() (heads []*ir.Node) {
	for old := range f.old.Graph.All() {
		if old.Parallel == nil && f.now.Nodes[old.ID].Parallel != nil {
			heads = append(heads, old)
		}
	}
	return heads
}

func (f *function) pragmaEdits(heads []*ir.Node) (edits []placedEdit) {
	f.owner = make([]*region, len(f.old.Graph.Nodes))
	written := 0 // the end of the last edit
	for _, head := range heads {
		olds := []*ir.Node{head}
		f.try(olds, func() {
			made := f.writeParallel(head)
			if made.start < written {
				f.refuseAt(head, "a loop around this one is parallel already")
			}
			written = made.end
			edits = append(edits, placedEdit{f.keepLines(made), f, olds})
		})
	}
	return edits
}

func (f *function) writeParallel(head *ir.Node) edit {
	part := f.old.Sites[head.ID].Part
	counted, err := f.oldCounted.Counted(head)
	if err != nil || part.Kind != tree.For {
		f.refuseAt(head, "OpenMP shares out only `for` loops")
	}
	r := f.newRegion(f.rangeOf(part))
	r.nodes = r.oldNodes
	if !part.Whole || f.closed(r.stmtRange) != r.stmtRange {
		f.refuseAt(head, "a macro makes a part of this loop, or a jump leads into it")
	}
	f.checkPragmas(part.Span, true)
	f.checkSkippedPragmas(part)
	for c := newChoices(); ; {
		l := &parallelLoop{writer: f.newWriter(r, c), Counted: counted, part: part, mark: f.now.Nodes[head.ID].Parallel}
		l.prepareGuard()
		l.checkNotFallback()
		l.assumeInputs()
		l.checkHeader()
		l.testsOverlap = true // the conditions keep the loop's stores from what they load themselves
		l.requireConditions()
		if len(l.overflows) == 0 {
			return l.edit()
		}
		l.tightenGuard()
	}
}

// checkSkippedPragmas refuses a loop that has a directive of OpenMP above it or in it, under an #if that is false.
func (f *function) checkSkippedPragmas(loop *lower.Part) {
	tokens := f.file.TokensIn(f.old.Body.Start, loop.Span.End)
	for _, token := range slices.Backward(tokens) {
		if token.Start < loop.Start && token.Kind != csyntax.Directive && token.Kind != csyntax.Comment {
			return
		}
		if token.Kind == csyntax.Directive {
			if word, family := f.file.Directive(token); word == "pragma" && family == "omp" {
				f.refuse(token.Start, "the loop has this pragma already")
			}
		}
	}
}

// checkNotFallback refuses a loop that runs only when the guard of an earlier rewrite has failed.
func (l *parallelLoop) checkNotFallback() {
	for _, e := range l.enclosingIfs() {
		isTwin := func(p *lower.Part) bool {
			return p.Kind == tree.For && l.old.Graph.Nodes[p.Test].Parallel != nil && l.file.TextOf(p.Head) == l.file.TextOf(l.part.Head)
		}
		if !e.isThen() && (e.testsAddresses() || slices.ContainsFunc(lower.Flatten(e.branch.parent.Kids[0]), isTwin)) {
			l.refuseAt(l.Test, "this is the fallback of a guard")
		}
	}
}

func (l *parallelLoop) edit() edit {
	column := l.column(l.part.Start)
	before, after, splices := l.accumulate()
	parent := l.part.Parent.Kind
	braces := !l.guarded() && len(before) > 0 || l.guarded() && parent != tree.Block && parent != tree.Label
	outer := column
	if braces {
		outer += l.step
	}
	inner := outer
	if l.guarded() {
		inner += l.step
	}
	loop := l.shift(l.loopText(splices), inner-column)
	text := l.line(inner) + strings.Join(slices.Concat(before, []string{l.pragma(inner), loop}, after), l.line(inner))
	if l.guarded() {
		text = l.guard(text, outer)
	}
	if braces {
		text = l.line(column) + "{" + text + l.line(column) + "}"
	}
	made := l.replace(strings.TrimLeft(text, " \t\r\n"))
	if made.text[0] == '#' && !l.startsLine(made.start) {
		made.start = len(strings.TrimRight(string(l.text[:made.start]), " \t"))
		made.text = l.line(column) + made.text
	}
	return made
}

// loopText returns the loop with some edits. If the old text stays too, this copy gets labels of its own.
func (l *parallelLoop) loopText(splices []edit) string {
	labels := map[string]string{}
	for _, p := range lower.Flatten(l.part) {
		if o := p.Object; l.guarded() && o != nil && o.Storage == tree.Static && !o.External {
			l.refuse(p.Start, "a guard would make two of the static variable %s", o.Name)
		}
		if l.guarded() && p.Kind == tree.Label {
			labels[p.Name+":"] = l.freshName(p.Name)
		}
	}
	if l.guarded() && !l.holdsWholeConditionals(l.part.Span) {
		l.refuseAt(l.Test, "a guard would copy a directive that lies within this loop")
	}
	slices.SortStableFunc(splices, func(a, b edit) int { return a.start - b.start })
	var text strings.Builder
	at := l.part.Start
	for _, e := range splices {
		text.WriteString(l.substituted(at, e.start, labels) + e.text)
		at = e.end
	}
	return text.String() + l.substituted(at, l.part.Span.End, labels)
}

// pragma returns the directive for a line with that indentation, continued on further lines if it is long.
func (l *parallelLoop) pragma(column int) string {
	const longest = 100
	text := "#pragma omp parallel for"
	width := column + len(text)
	for _, clause := range l.clauses() {
		width += 1 + len(clause)
		if width > longest {
			text += ` \` + l.line(column+2*l.step) + clause
			width = column + 2*l.step + len(clause)
		} else {
			text += " " + clause
		}
	}
	return text
}

func (l *parallelLoop) clauses() (texts []string) {
	var last ir.Clause
	for _, c := range l.mark.Clauses {
		name := l.listedName(c)
		switch {
		case name == "":
			continue
		case c.Role == ir.Linear:
			texts = append(texts, fmt.Sprintf("linear(%s:%d)", name, c.Step))
		case len(texts) > 0 && c.Role == last.Role && c.Op == last.Op:
			texts[len(texts)-1] = strings.TrimSuffix(texts[len(texts)-1], ")") + ", " + name + ")"
		case c.Role == ir.Reduce:
			texts = append(texts, "reduction("+lower.ReductionNames[c.Op]+":"+name+")")
		default:
			texts = append(texts, lower.ClauseNames[c.Role]+"("+name+")")
		}
		last = c
	}
	return texts
}

// listedName returns the name of a clause's variable, or "" if each iteration has its own anyway.
func (l *parallelLoop) listedName(c ir.Clause) string {
	inC := l.inC(c.Var)
	switch {
	case l.accumulators[c.Var] != "":
		return l.accumulators[c.Var]
	case c.Role == ir.Private && c.Var.Global == nil && (inC.Name == "" || slices.ContainsFunc(inC.Objects, l.region.declares)):
		return ""
	case !l.canName(c.Var) || slices.Contains(inC.Objects, l.file.Errno) || l.file.IsMacro(inC.Name):
		l.refuseAt(l.Test, "each iteration needs its own %s, which a pragma here cannot name", c.Var.ShownName())
	}
	return inC.Name
}
