package trans

import (
	"errors"
	"iter"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/region"
	"transcheck/trans/syntax"
)

// An action with nested statements is matched and carried out by package region. To the checker its pattern is
// one more predicate.

// currentLoops answers for the graph as it is, and makes the forest anew only if asked about a nest that changed.
type currentLoops struct{ *model }

func (l currentLoops) Loop(head *ir.Node) *loopnest.Loop {
	if l.loops.loopAt(head) == nil {
		return nil
	}
	return l.loops.exact(head).forest.Loop(head)
}

func (l currentLoops) Inside(head, n *ir.Node) bool { return l.loops.inside(head, n) }

func (l currentLoops) Reached(n *ir.Node) bool { return l.checker.Reached(n.ID) }

func (m *model) regions() *region.Graph {
	m.checker.Watch(topicAnything)
	if m.view == nil {
		m.view = &region.Graph{Func: m.fn, Forest: currentLoops{m}, Live: m.isLive, Spend: m.checker.Spend}
	}
	m.view.Addressed = m.index.aliases()
	return m.view
}

// matchNested is [region.Graph.Match], but passes over the old loop that a guard falls back on.
func (m *model) matchNested(list []*syntax.Stmt, n *ir.Node, env []any, found func(*region.Region) bool) *region.Miss {
	if m.restated.isFallback(m.fn, n) {
		return nil
	}
	return m.regions().Match(list, n, env, found)
}

func startsWithLoop(a *syntax.Action) bool {
	return len(a.Old) > 0 && (a.Old[0].Form == syntax.For || a.Old[0].Form == syntax.While)
}

// nestedAtom holds where the action's pattern fits.
func nestedAtom(a *syntax.Action) *atom {
	var terms []*ir.Expr
	for _, s := range a.Old {
		s.EachMeta(func(meta *ir.Var) {
			if !slices.Contains(terms, meta.Ref) {
				terms = append(terms, meta.Ref)
			}
		})
	}
	return newAtom(patternText(a), &predicate{
		cost: ctl.Local, computes: ^argSet(0),
		holds: func(q question) (fits bool) {
			q.matchNested(a.Old, q.at, q.env, func(*region.Region) bool { fits = true; return false })
			return fits
		},
		bind: func(q question) {
			q.matchNested(a.Old, q.at, q.env, func(*region.Region) bool { q.out.Add(q.env); return true })
		},
	}, terms)
}

var errMoved = errors.New("an earlier rewrite has changed these statements")

func (pl *planner) prepareNested(p *plan) error {
	g, n := pl.regions(), pl.nodeOf(p.first.Node, p.env)
	err := errMoved // unless the pattern still fits
	if n.Removed {
		return err
	}
	g.Match(p.first.Old, n, p.env, func(r *region.Region) bool {
		p.nest, err = g.Plan(r, p.first.New, p.env, func(s *syntax.Stmt, env []any) (ir.Stmt, error) {
			return pl.statement(s, env)
		})
		return false
	})
	if err != nil {
		return err
	}
	if pl.hasBounds && !pl.program.Limits.Widens {
		if err := p.nest.AvoidOverflow(); err != nil {
			return err
		}
	}
	for s := range p.nest.Made() {
		pl.limit(s)
	}
	if pl.applying && !p.nest.Changes() {
		return errNoChange
	}
	return nil
}

// largeFunction is the number of nodes from which making the loop forest anew for each match costs too much.
const largeFunction = 2000

// inTurn gives matches in source order. In a large function, a nested match in a nest that has just been rebuilt
// waits until the other nests have had their turn, so that one new forest serves them all.
func (x *executor) inTurn(matches []pendingMatch) iter.Seq[pendingMatch] {
	return func(yield func(pendingMatch) bool) {
		for len(matches) > 0 {
			waiting := matches[:0]
			for _, f := range matches {
				if f.isNested && x.size >= largeFunction && x.loops.facts != nil && !f.node.Removed {
					if _, known := x.loops.facts.loopOf(f.node, intact); !known {
						waiting = append(waiting, f)
						continue
					}
				}
				if !yield(f) {
					return
				}
			}
			matches = waiting
			if len(waiting) > 0 {
				x.loops.rebuild()
			}
		}
	}
}

// isAttempt reports whether a case that does not match at n came near enough to be explained. Its binding is in env.
func (s *search) isAttempt(c *ruleCase, n *ir.Node) bool {
	if c.isNested && c.first.Old[0].Form == syntax.While && s.isLeftToFor(n) {
		return false
	}
	return s.checker.Example(c.fit, n.ID, s.env) || s.nearMatch(c, n) != nil
}

// isLeftToFor reports whether the rule has a case for `for` loops, and n is the head of one.
func (s *search) isLeftToFor(n *ir.Node) bool {
	_, err := s.regions().Loops().Counted(n)
	return err == nil && s.hasCaseFor(syntax.For)
}

// isLeftToWhile reports whether the rule has a case for `while` loops, and n starts a loop that is no `for`.
func (s *search) isLeftToWhile(n *ir.Node) bool {
	if !s.hasCaseFor(syntax.While) {
		return false
	}
	head := s.regions().Loops().StartedBy(n)
	return head != nil && !s.isLeftToFor(head)
}

func (s *search) hasCaseFor(form syntax.StmtForm) bool {
	return slices.ContainsFunc(s.rule.cases, func(c *ruleCase) bool { return c.isNested && c.first.Old[0].Form == form })
}

// nearMatch says why a nested pattern does not fit at n, if it nearly does or the user has asked for this line.
func (s *search) nearMatch(c *ruleCase, n *ir.Node) *region.Miss {
	if !c.isNested || c.first.Old[0].Form == syntax.For && s.isLeftToWhile(n) {
		return nil
	}
	fits := false
	miss := s.matchNested(c.first.Old, n, s.env[:len(c.Metas)], func(*region.Region) bool { fits = true; return false })
	if fits || miss == nil || !miss.Near && s.options.At == 0 {
		return nil
	}
	return miss
}

// refuseShape explains a node at which no case's first pattern fits.
func (s *search) refuseShape(n *ir.Node) (Refusal, bool) {
	for i, c := range s.rule.cases {
		if !c.admits(n) || !s.anchor(i, n) {
			continue
		}
		if miss := s.nearMatch(c, n); miss != nil {
			return Refusal{
				Match:   s.matchOf(pendingMatch{ruleCase: c, node: n, values: slices.Clone(s.env[:len(c.Metas)]), was: n.Stmt}),
				Subject: s.subject(c, n), Summary: miss.String(), Explanation: Explanation{Path: []*ir.Node{miss.Node}},
			}, true
		}
	}
	return Refusal{}, false
}
