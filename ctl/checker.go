// Package ctl checks formulas of CTL with past operators and metavariables on any labelled graph.
//
// A [Logic] makes formulas from a model's own predicates, and a [Checker] answers questions about them:
//
//	live := logic.Make(ctl.EU, logic.Not(logic.Atom(def)), logic.Atom(use))
//	checker := ctl.NewChecker(model, nil)
//	err := checker.Run(func() { isLive = checker.Holds(live, n, env) })
//
// Nothing is computed for a node or a binding that nobody asks about. Metavariables are bound by a plan
// (solve.go). An until, under one binding, is answered by whichever of three methods ends first (until.go).
// A checker can follow a graph that changes, and then says which of its earlier answers may have (watch.go).
//
// At most [MaxSlots] metavariables are in scope at once. A checker belongs to one goroutine.
package ctl

// A Checker answers questions about one model.
type Checker struct {
	model Model
	tune  tuning

	work int64
	poll func(work int64) error

	reachable   []bool // by node; nil until asked for
	unreachable []Node // nil until asked for
	skeleton    *skeleton
	patience    int // the steps that walks may take before a skeleton is worth building
	instances   instances
	watchers

	arcs    []Arc  // a stack of the neighbour lists in use
	lists   []List // a stack of the supports in use
	rows    pool[Rows]
	visits  pool[visit]
	scratch sparseScratch
}

// tuning holds the thresholds between methods. They change the speed, never an answer.
type tuning struct {
	freeSteps     int // a walk this short is never counted against its binding
	smallSupport  int // a support this small is solved without walking first
	onRoute       int // a support this small is tried against the route of a node
	patience      int // nodes for each step of Checker.patience
	leastPatience int
}

const pollEvery = 1 << 16

// NewEngine returns an engine of m. If poll is not nil, it is called now and then with the number of steps
// taken since the last call, and stops [Checker.Run] by returning an error.
func NewEngine(m Model, poll func(work int64) error) *Engine {
	c := newChecker(m, poll)
	if client, ok := m.(Attacher); ok {
		client.Attach(c)
	}
	return &Engine{c}
}

// An Engine keeps what is known about one model from one [Engine.Run] to the next.
type Engine struct{ checker *Checker }

// An Attacher is a [Model] that needs the checker itself, to watch what it reads or to report its changes.
// It may use the checker only during [Engine.Run].
type Attacher interface {
	Attach(c *Checker)
}

func newChecker(m Model, poll func(work int64) error) *Checker {
	c := &Checker{model: m, poll: poll}
	c.tune = tuning{freeSteps: 16, smallSupport: 128, onRoute: 32, patience: 16, leastPatience: 256}
	c.renewPatience()
	return c
}

func (c *Checker) renewPatience() { c.patience = c.tune.leastPatience + c.model.Len()/c.tune.patience }

// Prepare builds now what questions about some formulas would build as they went, for other checkers to adopt.
func (c *Checker) Prepare(formulas ...*Formula) {
	var looks directions
	for _, f := range formulas {
		looks |= f.paths
	}
	if looks.has(past) {
		c.Reached(c.model.Entry())
	}
	for _, d := range []direction{future, past} {
		if looks.has(d) {
			if c.skeleton == nil {
				c.skeleton = newSkeleton(c)
			}
			c.skeleton.tree(c, d)
		}
	}
}

// Adopt gives c what another checker of the same graph has built so far. The two may then run at once, as long
// as the graph does not change.
func (e *Engine) Adopt(other *Engine) {
	c, from := e.checker, other.checker
	if c.reachable = from.reachable; from.skeleton != nil {
		own := *from.skeleton
		c.skeleton = &own
	}
}

type stopped struct{ err error }

// Run calls questions, which may use the checker. After an error, which is poll's, the checker is of no further use.
func (e *Engine) Run(questions func(*Checker)) (err error) {
	c := e.checker
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stopped:
			err = r.err
		default:
			panic(r)
		}
	}()
	questions(c)
	c.report()
	return nil
}

// Stop ends [Checker.Run] with an error.
func (c *Checker) Stop(err error) { panic(stopped{err}) }

// Spend counts steps of work.
func (c *Checker) Spend(steps int) {
	if c.work += int64(steps); c.work >= pollEvery {
		c.report()
	}
}

func (c *Checker) report() {
	work := c.work
	if c.work = 0; c.poll != nil {
		if err := c.poll(work); err != nil {
			c.Stop(err)
		}
	}
}

// Holds reports whether f holds at n. All of its free metavariables must be bound.
func (c *Checker) Holds(f *Formula, n Node, env Env) bool {
	c.WatchNode(n)
	return c.holds(f, n, env)
}

// holds leaves it to its caller to watch n.
func (c *Checker) holds(f *Formula, n Node, env Env) bool {
	switch f.op {
	case Atom:
		c.work++
		return f.pred.Holds(c.model, n, env)
	case Not:
		return !c.holds(f.args[0], n, env)
	case And, Or:
		decisive := f.op == Or
		for _, arg := range f.args {
			if c.holds(arg, n, env) == decisive {
				return decisive
			}
		}
		return !decisive
	case True, False:
		return f.op == True
	case atEntry:
		return n == c.model.Entry()
	case here:
		return n == c.model.NodeOf(env[f.v.Slot])
	case At:
		return c.Holds(f.args[0], c.model.NodeOf(env[f.v.Slot]), env)
	case Exists:
		if f.core == nil {
			return c.witness(f, n, env) != nil
		}
	case somewhere:
		return c.remembered(f, 0, env)
	case EX, EY:
		if f.reach == 0 {
			return c.remembered(f, n, env)
		}
		return c.next(f, n, env) >= 0
	case EU, ES, EG:
		return c.until(f, n, env)
	}
	return c.holds(f.core, n, env)
}

// next returns a neighbour of n that makes an EX or an EY true, or -1.
func (c *Checker) next(f *Formula, n Node, env Env) Node {
	found, arcs := Node(-1), c.push(n, f.direction())
	c.WatchNode(n)
	for _, arc := range arcs {
		if arc.Edge&f.edge != 0 && c.holds(c.arrive(f.args[0], arc.Node), arc.Node, env) {
			found = arc.Node
			break
		}
	}
	c.pop(arcs)
	return found
}

// arrive watches a neighbour at which f is to be asked, unless f follows paths and so watches what it needs.
func (c *Checker) arrive(f *Formula, n Node) *Formula {
	if f.looks {
		c.WatchNode(n)
	}
	return f
}

// remembered answers an EX, an EY or a somewhere once for each binding and node.
func (c *Checker) remembered(f *Formula, n Node, env Env) bool {
	in := c.instance(f, answers, env)
	outer := c.enter(in)
	v := in.memo().get(n)
	if v == unknown {
		if f.op == somewhere {
			v = verdictOf(c.findNode(f.args[0], env) >= 0)
		} else {
			v = verdictOf(c.next(f, n, env) >= 0)
		}
		in.memo().set(n, v, c.model.Len())
	}
	c.leave(in, outer)
	return v == yes
}

// push returns the neighbours that an operator sees from n, which stay valid until they are popped.
func (c *Checker) push(n Node, d direction) []Arc {
	c.Spend(1)
	base := len(c.arcs)
	if d == future {
		if c.arcs = c.model.Succs(n, c.arcs); len(c.arcs) == base {
			c.arcs = append(c.arcs, Arc{n, Seq})
		}
		return c.arcs[base:]
	}
	c.arcs = c.model.Preds(n, c.arcs)
	kept := base
	for i := base; i < len(c.arcs); i++ {
		if arc := c.arcs[i]; c.Reached(arc.Node) {
			c.arcs[kept] = arc
			kept++
		}
	}
	c.arcs = c.arcs[:kept]
	return c.arcs[base:]
}

// pushSeers returns the nodes that see n when they look in direction d. It may add n itself.
func (c *Checker) pushSeers(n Node, d direction) []Arc {
	if d == past {
		return c.push(n, future)
	}
	c.Spend(1)
	base := len(c.arcs)
	c.arcs = c.model.Preds(n, append(c.arcs, Arc{n, Seq}))
	return c.arcs[base:]
}

func (c *Checker) pop(arcs []Arc) { c.arcs = c.arcs[:len(c.arcs)-len(arcs)] }

// Reached reports whether a path leads from the entry to n.
func (c *Checker) Reached(n Node) bool {
	if c.reachable == nil {
		c.reachable = make([]bool, c.model.Len())
		c.reach(c.model.Entry())
	}
	c.subscribe(&c.pastShape)
	return c.reachable[n]
}

// reach marks n, and what it leads to, as reachable.
func (c *Checker) reach(n Node) {
	var arcs []Arc
	c.reachable[n] = true
	for stack := []Node{n}; len(stack) > 0; {
		c.Spend(1)
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		arcs = c.model.Succs(n, arcs[:0])
		for _, arc := range arcs {
			if !c.reachable[arc.Node] {
				c.reachable[arc.Node] = true
				stack = append(stack, arc.Node)
			}
		}
	}
}
