package transcheck

import (
	"slices"
	"sync"

	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// Whoever names one rule wants its rewrites, however they read. Whoever runs a strategy of several wants a better
// program, so there a language may decline a rewrite that only makes the text worse. Loop transformations are never
// declined: no compiler can be relied on to make them.

// A decliner passes over the optional rewrites that a file's language finds not worth making, and counts them.
type decliner struct {
	file     *File
	mutex    sync.Mutex
	declined map[omission]bool
}

// newDecliner returns nil if every rewrite is wanted.
func newDecliner(rules *trans.Rules, file *File, options ApplyOptions) *decliner {
	strategy, err := rules.Strategy(options.Options)
	if err != nil || options.AllRewrites || !file.Language.Declines || !isBundle(strategy) {
		return nil
	}
	return &decliner{file: file, declined: map[omission]bool{}}
}

// isBundle reports whether a strategy runs several transformations. The rules under one `match` are the steps of one.
func isBundle(s *syntax.Strategy) bool {
	if s.Op == syntax.Repeat {
		return isBundle(s.Args[0])
	}
	return s.Op != syntax.MatchIn && len(s.Rules()) > 1
}

// isOptional reports whether a rule's rewrites may be declined. d may be nil.
func (d *decliner) isOptional(c *syntax.Case) bool {
	isOther := func(a *syntax.Action) bool { return a.Kind != syntax.Replace }
	replacesHeader := len(c.Actions) > 2 && !slices.ContainsFunc(c.Actions, isOther)
	return d != nil && !c.Actions[0].IsNested() && !replacesHeader && !c.OnlyMarks()
}

// declines is a [trans.Options.Declines].
func (d *decliner) declines(fn *ir.Func, rule string, c *syntax.Case, edits []ir.Edit) bool {
	if !d.isOptional(c) || !d.file.Worsens(fn, edits) {
		return false
	}
	d.note(omission{fn.Name, rule, edits[0].Node.Origin})
	return true
}

func (d *decliner) note(match omission) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.declined[match] = true
}

// count returns at how many places a rule has been declined. d may be nil.
func (d *decliner) count() int {
	if d == nil {
		return 0
	}
	return len(d.declined)
}
