// Package bisim proves one version of a function correct for another by a stuttering simulation.
//
//	prover := bisim.New(setting, samples, machines)
//	proof, failure := prover.Prove(bisim.Usual, nil)
//
// Each graph is cut at its loop heads. A product graph pairs the cut points, and each of its moves runs some
// acyclic segments of the old graph beside some of the new (Necula, "Translation validation for an optimizing
// compiler", 2000). Sample runs choose the moves (Churchill et al., "Semantic program alignment for equivalence
// checking", 2019) and suggest a relation for each pair, which the solver's counterexamples then weaken until it is
// inductive (Flanagan and Leino, "Houdini", 2001).
//
// All of that is guessing. The proof is in obligations.go alone, which checks whatever was guessed.
package bisim

import (
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
)

const (
	old   = symbolic.Old
	newer = symbolic.New
)

// A Link is a pair of nodes that the two versions come to together, and what then holds.
type Link struct {
	Nodes [2]*ir.Node
	Facts []string // the new version's variables have a prime
}

// A Failure is an obligation that was not discharged.
type Failure struct {
	Nodes [2]*ir.Node // where it starts
	What  string

	formula *smt.Term // if not nil, its models are the states in which the obligation fails
	reads   []symbolic.Read
	weak    bool  // the relations were too simple for it to say much
	move    *move // if not nil, another move in its place may do
}

// A Prover makes attempts at one function.
type Prover struct {
	*symbolic.Setting
	samples  []*interp.Input
	machines [2]*interp.Machine

	start   [2]*smt.State
	entered [2]*smt.Term // the array arguments have the right extents
	frees   bool         // the original has a `free`
	inStep  bool         // in the last attempt, the samples chose nothing but lockstep
	assumed *smt.Term    // of the arguments, so it holds throughout
}

// New returns a prover. The samples are inputs on which both versions end.
func New(setting *symbolic.Setting, samples []*interp.Input, machines [2]*interp.Machine) *Prover {
	p := &Prover{Setting: setting, samples: samples, machines: machines}
	args := p.arguments()
	for side, f := range p.Funcs {
		state := p.blank(side)
		state.Begin(p.Funcs[:]...)
		p.start[side] = state
		p.entered[side] = symbolic.Enter(state, f, args)
	}
	p.frees = slices.ContainsFunc(p.Funcs[old].Nodes, func(n *ir.Node) bool { return n.Kind == ir.Free })
	p.assumed = p.entered[old]
	for i, v := range p.Funcs[old].Params {
		if v.Type.Kind == ir.Pointer && !p.HasObjects() { // an argument in a frame with objects says so itself
			p.assumed = p.And(p.assumed, p.fromOutside(args[i][0]))
		}
	}
	return p
}

func (p *Prover) blank(side int) *smt.State { return p.State([...]string{"old", "new"}[side]) }

// arguments returns unknown arguments, with the extents that the original asks for.
func (p *Prover) arguments() [][]*smt.Term {
	params, state := p.Funcs[old].Params, p.blank(old)
	args := make([][]*smt.Term, len(params))
	for i, v := range params {
		args[i] = []*smt.Term{p.Argument(i, v.Type)}
		state.Set(v, args[i][0])
	}
	for i, v := range params {
		for d, e := range v.Type.Extents() {
			extent, _ := state.Eval(e)
			args[i] = slices.Insert(args[i], d, extent)
		}
	}
	return args
}

// fromOutside says that a pointer is nil or leads to a block that was made before this call.
func (p *Prover) fromOutside(pointer *smt.Term) *smt.Term {
	block, _ := p.Split(pointer)
	zero := p.Int(0)
	return p.Or(p.Eq(pointer, zero), p.And(p.Lt(zero, block), p.Lt(block, p.start[old].Parts[smt.Next])))
}

// A vocabulary is what relations may say. Each includes those before it.
type vocabulary uint8

const (
	equalities  vocabulary = iota // of variables
	affine                        // equations over integer variables
	expressions                   // what the program computes and compares: equalities, bounds, remainders, pointers
	conditional                   // all that under a loop's test or first iteration, and arrays but for one element
	quadratic                     // products of variables
)

// A plan is one attempt.
type plan struct {
	vocabulary vocabulary
	precision  smt.Precision
	lockstep   bool // the samples do not choose the moves
	fine       bool // cut at events, stores and the arms of branches too
}

// An Effort selects the attempts.
type Effort uint8

// Plain proves rewrites after which variables are equal, Usual most others that keep the order of iterations, and
// Full the rest.
const (
	Plain Effort = iota
	Usual
	Full
)

func (p *Prover) plans(effort Effort) []plan {
	switch effort {
	case Plain:
		return []plan{{vocabulary: equalities, precision: smt.Abstract}}
	case Usual:
		return []plan{{vocabulary: affine, precision: smt.Abstract}, {vocabulary: expressions, precision: smt.Abstract}}
	}
	plans := []plan{
		{vocabulary: expressions, precision: smt.Abstract, lockstep: true},
		{vocabulary: conditional, precision: smt.Abstract},
		{vocabulary: conditional, precision: smt.Abstract, lockstep: true},
		{vocabulary: expressions, precision: smt.Abstract, fine: true},
	}
	if p.mentions(isProduct) {
		plans = append(plans,
			plan{vocabulary: expressions, precision: smt.Integers}, plan{vocabulary: quadratic, precision: smt.Integers})
	}
	if p.mentions(needsBits) {
		plans = append(plans, plan{vocabulary: expressions, precision: smt.Exact})
	}
	return plans
}

func needsBits(e *ir.Expr) bool {
	return e.Type != nil && e.Type.IsFloat() || e.Op.IsBitwise()
}

func isProduct(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpMul:
		return e.Type.IsInteger() && e.Args[0].Op != ir.OpConst && e.Args[1].Op != ir.OpConst
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv, ir.OpShl, ir.OpShr:
		return e.Type.IsInteger() && e.Args[1].Op != ir.OpConst
	}
	return false
}

func (p *Prover) mentions(test func(*ir.Expr) bool) bool {
	for _, f := range p.Funcs {
		for n := range f.All() {
			if n.Any(test) {
				return true
			}
		}
	}
	return false
}

// Prove returns the relation of a proof, or else the obligation that failed in the most informative attempt.
// It takes the summaries, and the callees that are not inlined, on trust.
func (p *Prover) Prove(effort Effort, summaries []*symbolic.Summary) (*Proof, *Failure) {
	var informative *Failure
	for _, plan := range p.plans(effort) {
		if plan.lockstep && p.inStep {
			continue
		}
		product, failure := p.attempt(plan, summaries)
		if failure == nil {
			return &Proof{product}, nil
		}
		p.inStep = product.allInStep()
		if informative == nil || informative.formula == nil || plan.vocabulary == expressions && informative.weak {
			informative, failure.weak = failure, plan.vocabulary < expressions
		}
		if p.Spent() {
			break
		}
	}
	return nil, informative
}

// attempt starts again a few times if the solver shows that a move which suited the samples does not always arrive.
func (p *Prover) attempt(plan plan, summaries []*symbolic.Summary) (*product, *Failure) {
	const retries = 4
	g := newProduct(p, plan, summaries)
	traces := g.record()
	for retry := 0; ; retry++ {
		g.align(traces)
		failure := g.refutedBySamples()
		if failure == nil {
			failure = g.weaken()
		}
		if failure == nil {
			failure = g.check()
		}
		if failure == nil || failure.move == nil || retry == retries || !failure.move.sampled && plan.vocabulary != expressions {
			return g, failure
		}
		if plan.vocabulary == equalities && p.HasObjects() && p.WhyUnknown != "" { // a longer walk would be harder still
			return g, failure
		}
		g.reject(failure.move)
	}
}

// A Proof is a product graph whose obligations are discharged.
type Proof struct{ product *product }

// Links returns the pairs of cut points with their relations. It asks the solver which facts follow from others, in
// order to leave those out.
func (proof *Proof) Links() []Link {
	const queries = 120
	g := proof.product
	g.Allow(queries)
	var links []Link
	for _, at := range g.list {
		if at.reached() {
			links = append(links, Link{at.nodes, g.describe(at)})
		}
	}
	return links
}
