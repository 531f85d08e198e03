// Package ctl checks formulas of CTL with past operators and metavariables on any labelled graph.
//
// A [Logic] makes formulas, an [Engine] holds what is known about one [Model], and [Engine.Run] lends out the
// [Checker] that answers questions. [NewGraph] and [Logic.Label] are all that a plain graph needs:
//
//	live := logic.Make(ctl.EU, logic.Not(logic.Label("def", defines)), logic.Label("use", uses))
//	err := ctl.NewEngine(graph, nil).Run(func(c *ctl.Checker) { isLive = c.Holds(live, n, nil) })
//
// At most [MaxSlots] metavariables are in scope at once. An engine belongs to one goroutine. A malformed formula or
// question makes Run return an error that wraps [ErrMisuse].
//
// # Answering a question
//
// Checking is on demand: nothing is computed for a node or a binding that nobody asks about. Each part has one job:
//
//	evaluator      eval.go      decides a formula at a node, with all its metavariables bound
//	untilSolver    until.go     does that for the operators that follow whole paths
//	planner        plan.go      finds the bindings under which a formula holds, by generate and test
//	proposer       propose.go   generates the candidate bindings
//	supportFinder  support.go   finds the few nodes at which a formula differs from its usual value
//	boundaryFinder boundary.go  finds the few nodes at which a formula with path operators can change its value
//	listSearcher   listindex.go jumps from one node of a support to the next
//	coverFinder    cover.go     finds the nodes at which a formula can hold
//	topology       topology.go  gives neighbours, basic blocks and dominator trees
//	reachability   reach.go     knows which nodes the entry reaches, as edges come and go
//	cache          cache.go     keeps results
//	tracker        tracker.go   records what each result has read, and invalidates it
//	guardTable     guard.go     lets a result survive a change that cannot affect it
//
// # Following a graph that changes
//
// A rewriter that repeats a rule cannot afford to check every node after every rewrite. After [Engine.Track], it
// wraps its questions about each node in a [Job], reports each change, and is told which jobs have gone stale.
// It asks again about those nodes and the changed ones; all its other answers still hold.
//
// What is cached. The client keeps the answers of its jobs. The engine keeps an instance for each path operator and
// each binding of its metavariables: `E[not def(x) U use(x)]` has one for x = a and another for x = b. An instance
// holds the formula's value at the nodes solved so far, often all of them. Candidate bindings that took a search of
// the graph are kept too. Predicates and connectives are cheap, and are evaluated again each time.
//
// What an answer rests on. Each job and each instance has a cell. While it is being computed, whatever it reads puts
// that cell on a list of readers. It can read
//
//   - a node: its label and its edges;
//   - a [Topic], the model's name for any other fact, such as "which nodes mention a";
//   - the paths of the graph as a whole, if it was solved on a dominator tree and not by a walk;
//   - the cell of an instance.
//
// What a change invalidates. [Checker.NodeChanged], [Checker.TopicChanged], [Checker.Spliced] and [Checker.Reshaped]
// mark the readers of what changed as stale, then the readers of those, up to the jobs. Nothing is computed then:
// a stale instance is emptied when it is next asked for. [Checker.TopicChangedAt] is more sparing, as a reader that
// is a guard first looks at the changed node, and stays valid if its conclusion still holds.
//
// For example, dead-code elimination replaces `a := b + 1` with `skip`. That changes the node and the topics of a
// and b. The liveness of b has lost a use, so the jobs that found b live because of that use go stale, and
// `b := 2` is looked at again. The liveness of a has lost a definition after which a was dead anyway, so its guard
// lets it stand. No instance about another variable has read those topics. The work follows the size of the change.
package ctl
