package trans

import (
	"slices"
	"strings"
	"sync"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Refusal is a place where a rule fits but does not hold.
type Refusal struct {
	// Match is the binding that got furthest, as far as it got.
	Match
	Subject string // what the rule was tried on: "reverse loop i", "apply dead_code to `x := 1`"
	// Failed is the first conjunct of the condition that cannot hold with those before it. It is nil if a later
	// action's pattern does not fit, or if the rewrite cannot be made.
	Failed  *syntax.Formula
	Summary string // "`not dep(test: <)` fails"
	Explanation
	// IsAside says that the place is plainly not what the rule is about, as the step of a loop is not its start.
	IsAside bool
}

// Lines returns the refusal as a headline and its details.
func (r *Refusal) Lines() []string {
	return append([]string{"cannot " + r.Subject + ": " + r.Summary}, r.Details...)
}

// Reason returns the summary and the details as one text.
func (r *Refusal) Reason() string {
	return strings.Join(append([]string{r.Summary}, r.Details...), "\n")
}

// explainApply explains the refusals of the rules that ran, on the program as it was given.
func (r *run) explainApply(s *syntax.Strategy, original *ir.Program) error {
	for i := range r.executors {
		r.retire(i)
	}
	r.program = original
	rules := s.Rules()
	if r.result.Count > 0 {
		// Keep to the rules that surely ran once. Of several, keep the loop rules without `choose`, since one that
		// chooses is meant to pass over most loops.
		once := map[*syntax.Rule]bool{}
		s.Walk(func(s *syntax.Strategy) bool {
			once[s.Rule] = true
			return s.Op == syntax.Then
		})
		several := len(rules) > 1
		rules = slices.DeleteFunc(rules, func(rule *syntax.Rule) bool {
			return !once[rule] || several && (!r.compiler.rule(rule).cases[0].isLoopRule || rule.Cases[0].Choose != nil)
		})
	}
	return r.explain(rules)
}

// explain accounts for the nodes that the searches have refused.
func (r *run) explain(rules []*syntax.Rule) error {
	claimed := sync.OnceValue(func() map[int]map[int32]bool { return claimedBy(slices.Concat(r.result.Rewrites, r.result.Matches)) })
	fitted := map[*syntax.Rule]bool{}
	rules = r.askedAbout(rules)
	for _, lenient := range []bool{!r.applying && !r.options.Brief, true} {
		for i, refused := range r.refused {
			var todo []attempt
			for _, rule := range rules {
				for _, id := range refused[rule] {
					todo = append(todo, attempt{rule, id})
				}
				fitted[rule] = fitted[rule] || len(refused[rule]) > 0
			}
			if len(todo) == 0 {
				continue
			}
			if lenient && r.hasExplainedEnough() {
				r.result.Refused += len(withinSize(todo, len(r.program.Funcs[i].Nodes)))
				continue
			}
			x := r.newExecutor(r.program.Funcs[i])
			if err := x.check(func() { x.refuseAll(todo, lenient, claimed()[i]) }); err != nil {
				return err
			}
		}
		if lenient || r.result.Refused+r.result.Count > 0 {
			break
		}
	}
	for _, rule := range rules {
		if r.result.Count == 0 && !fitted[rule] {
			r.result.Sought = append(r.result.Sought, sought(rule, r.options.At))
		}
	}
	return nil
}

// mostAsked is how many rules a strategy may have for its user to ask why each did not apply.
const mostAsked = 4

// askedAbout returns the rules whose refusals are wanted. In a brief account of many rules, that is those about whole
// loops, unless a line was named. It notes how many it drops.
func (r *run) askedAbout(rules []*syntax.Rule) []*syntax.Rule {
	if !r.options.Brief || len(rules) <= mostAsked || r.options.At != 0 {
		return rules
	}
	asked := slices.DeleteFunc(slices.Clone(rules), func(rule *syntax.Rule) bool { return !r.compiler.rule(rule).cases[0].isNested })
	r.result.Unexplained = len(rules) - len(asked)
	return asked
}

// An attempt is a node at which a rule fitted but did not match.
type attempt struct {
	rule *syntax.Rule
	node int32
}

// withinSize keeps the attempts at the nodes that a function had at first.
func withinSize(todo []attempt, size int) []attempt {
	return slices.DeleteFunc(todo, func(a attempt) bool { return int(a.node) >= size })
}

func (r *run) hasExplainedEnough() bool {
	return r.options.Explain >= 0 && len(r.result.Refusals) >= r.options.Explain
}

// claimedBy returns, by function, the nodes that rewrites of several nodes have bound.
func claimedBy(rewrites []Match) map[int]map[int32]bool {
	claimed := map[int]map[int32]bool{}
	for _, match := range rewrites {
		if len(match.Case.Actions) > 1 {
			nodes := claimed[match.Func.Index]
			claimNodes(&nodes, match.Values)
			claimed[match.Func.Index] = nodes
		}
	}
	return claimed
}

func claimNodes(claimed *map[int32]bool, values []any) {
	for _, value := range values {
		if n, ok := value.(*ir.Node); ok {
			remember(claimed, n.ID, true)
		}
	}
}

func sought(rule *syntax.Rule, line int) Sought {
	s := Sought{Rule: rule.Name, Line: line}
	for _, c := range rule.Cases {
		if text := patternText(c.Actions[0]); !slices.Contains(s.Patterns, text) {
			s.Patterns = append(s.Patterns, text)
		}
	}
	return s
}

func patternText(a *syntax.Action) string {
	switch a.Kind {
	case syntax.ReplaceIn:
		return a.OldExpr.String()
	case syntax.Replace:
		var parts []string
		for _, s := range a.Old {
			parts = append(parts, s.String())
		}
		return strings.Join(parts, "; ")
	}
	return a.String()
}

// refuseAll counts the attempts at which the rule is relevant (isSubject), or with lenient all, and explains as many as were asked for.
func (x *executor) refuseAll(todo []attempt, lenient bool, claimed map[int32]bool) {
	todo = withinSize(todo, x.size)
	slices.SortStableFunc(todo, func(a, b attempt) int { return x.fn.Compare(a.node, b.node) })
	for _, a := range todo {
		s, n := x.search(&x.top, a.rule), x.fn.Nodes[a.node]
		isSubject := s.isSubject(n, &claimed)
		if !lenient && !isSubject {
			continue
		}
		if x.hasExplainedEnough() {
			x.result.Refused++
			continue
		}
		refusal, ok := s.refuse(n)
		refusal.IsAside = !isSubject || refusal.failsAsPattern()
		if ok && (lenient || !refusal.IsAside || !x.options.Brief) {
			x.result.Refusals = append(x.result.Refusals, refusal)
			x.result.Refused++
		}
	}
}

// failsAsPattern reports whether the condition fails at its first conjunct, and that only says which statement the node
// must have or that it must lie in a loop. Such a conjunct is a part of the pattern.
func (r *Refusal) failsAsPattern() bool {
	if r.Failed == nil || r.Failed.Name != "stmt" && r.Failed.Name != "inside" {
		return false
	}
	first := r.Case.If
	for first != nil && first.Op == ctl.And {
		first = first.Args[0]
	}
	return first == r.Failed
}

// isSubject reports whether n is the kind of thing that the rule is about: all its patterns fit there, or it is a
// loop rule and n starts a loop that is not part of another attempt.
func (s *search) isSubject(n *ir.Node, claimed *map[int32]bool) bool {
	for i, c := range s.rule.cases {
		if len(c.Actions) == 1 {
			return true
		}
		if l := s.compiler.caseChecklist(c); s.anchor(i, n) && s.checker.Example(l.upTo[l.patterns], n.ID, s.env) {
			claimNodes(claimed, s.env[:len(c.Metas)])
			return true
		}
	}
	return s.rule.cases[0].isLoopRule && !(*claimed)[n.ID] && s.loopOf(n) != nil
}

// refuse explains n by the case that gets furthest there. It reports false if the rule does not fit, or matches.
func (s *search) refuse(n *ir.Node) (refusal Refusal, ok bool) {
	var best *ruleCase
	var bestEnv ctl.Env
	var unfitted []string
	bestScore, bestClause := 0, 0
	for i, c := range s.rule.cases {
		if !c.admits(n) || !s.anchor(i, n) {
			continue
		}
		l := s.compiler.caseChecklist(c)
		clause := l.firstFailure(s.checker, s.applying, n, s.env)
		score := l.score(clause)
		if score > bestScore {
			best = c
			bestEnv = slices.Clone(s.env)
			bestScore = score
			bestClause = clause
			unfitted = nil
		}
		if score == bestScore && clause < len(l.clauses) && l.clauses[clause].action != nil {
			if text := patternText(l.clauses[clause].action); !slices.Contains(unfitted, text) {
				unfitted = append(unfitted, text)
			}
		}
	}
	if best == nil {
		return s.refuseShape(n)
	}
	refusal.Match = s.matchOf(pendingMatch{ruleCase: best, node: n, values: slices.Clone(bestEnv[:len(best.Metas)]), was: n.Stmt})
	refusal.Subject = s.subject(best, n)
	switch clauses := s.compiler.caseChecklist(best).clauses; {
	case bestClause == len(clauses):
		return refusal, s.describeObstacle(&refusal, best, bestEnv)
	case clauses[bestClause].action != nil:
		refusal.Summary = s.describeUnfitted(clauses[bestClause].action, unfitted, bestEnv)
	default:
		refusal.Failed = clauses[bestClause].source
		refusal.Summary = "`" + refusal.Failed.String() + "` fails"
		if clauses[bestClause].isChoice {
			refusal.Summary = "it is legal but does not pay: " + refusal.Summary
		}
		refusal.Explanation = explainFormula(s.model, refusal.Failed, n, best.Metas, bestEnv)
	}
	return refusal, true
}

// loopVerbs are the names of rules that read as verbs, as in "cannot reverse loop i".
var loopVerbs = strings.Fields("coalesce collapse distribute flatten fuse interchange normalize parallelize peel permute " +
	"reverse rotate shift skew split tile unroll unswitch vectorize")

func (s *search) subject(c *ruleCase, n *ir.Node) string {
	if c.isLoopRule && s.loopOf(n) != nil {
		loop := "this loop"
		if n.Kind == ir.Assign && n.Dst.Op == ir.OpVar {
			loop = "loop " + n.Dst.Var.ShownName()
		}
		if slices.Contains(loopVerbs, c.rule) {
			return c.rule + " " + loop
		}
		return "apply " + c.rule + " to " + loop
	}
	return "apply " + c.rule + " to `" + n.String() + "`"
}

func (s *search) describeUnfitted(a *syntax.Action, patterns []string, env ctl.Env) string {
	if n := s.nodeOf(a.Node, env); n != nil {
		return describeNode(n) + ", does not fit " + quoteEach(patterns)
	}
	return "no node " + a.Node.Name + " fits " + quoteEach(patterns)
}

// describeObstacle says why a binding whose condition holds is no match. It reports false if it is one.
func (s *search) describeObstacle(refusal *Refusal, c *ruleCase, env ctl.Env) bool {
	for _, v := range c.vars {
		if env[v.Slot] == nil {
			domain := s.Domain(v.Sort)
			if len(domain) == 0 {
				refusal.Summary = "the function has no " + ir.MetaKind(v.Sort).String() + " for " + c.Metas[v.Slot].Name
				return true
			}
			env[v.Slot] = domain[0]
		}
	}
	stop := s.planner.prepare(c, env[:len(c.Metas)], &s.planner.scratch)
	if stop.cause != nil && c.isNested {
		refusal.Summary = "the replacement cannot be made: " + stop.cause.Error()
	} else if stop.cause != nil {
		refusal.Summary = "`" + stop.action.String() + "` cannot be done: " + stop.cause.Error()
	}
	return stop.cause != nil
}
