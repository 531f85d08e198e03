// Package gen writes small programs aimed at a rule or a formula, and shrinks them.
//
//	g := gen.New(seed, gen.All, gen.AtRule(rule)...)
//	for range 1000 {
//		sketch := g.Next()
//		if fires(sketch.Program) {
//			g.Keep(sketch) // later programs will often be variants of this one
//		}
//	}
//
// A program is a function main of about ten statements, whose variables are its parameters, and any tiny functions
// that it calls. It holds instances of the rule's patterns under one binding, among random statements over the same
// few variables. Each program draws on a random subset of the features (Groce et al., "Swarm testing", 2012).
// Programs are well typed, and may fault or never end.
package gen

import (
	"math/rand/v2"
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Generator gives the same programs for the same seed and the same calls.
type Generator struct {
	// Allowed is the features that programs may use from now on.
	Allowed Features
	// Favoured is those of them that most new programs are to use.
	Favoured Features
	// EndlessPercent of the new programs end in a loop with no way out, if they may have loops.
	EndlessPercent int

	rng  *rand.Rand
	aims []*Aim
	kept []*Sketch
}

// New returns a generator that takes turns among some aims. Without any, its programs aim at nothing.
func New(seed uint64, allowed Features, aims ...*Aim) *Generator {
	if len(aims) == 0 {
		aims = []*Aim{newAim()}
	}
	return &Generator{Allowed: allowed, rng: rand.New(rand.NewPCG(seed, 1)), aims: aims}
}

// Named returns the features that the aims mention.
func (g *Generator) Named() Features {
	var named Features
	for _, aim := range g.aims {
		named |= aim.features
	}
	return named
}

// Keep offers a sketch as a start for later ones.
func (g *Generator) Keep(s *Sketch) {
	const room, mostLines = 48, 16
	switch {
	case len(s.lines) > mostLines:
	case len(g.kept) < room:
		g.kept = append(g.kept, s)
	default:
		g.kept[g.rng.IntN(room)] = s
	}
}

// Next returns a new program, or a variant of one that was kept.
func (g *Generator) Next() *Sketch {
	const patience = 50 // an aim may need what is not allowed, or have no well-typed instance
	for tries := 0; ; tries++ {
		w := &writer{Rand: g.rng}
		w.aim = pick(w, g.aims...)
		if tries > patience {
			w.aim = newAim()
		}
		changes := w.IntN(3)
		if w.chance(min(60-10*min(w.aim.depth, 2), 15*len(g.kept))) {
			w.Sketch, changes = pick(w, g.kept...).clone(), changes+1
			if w.chance(25) {
				w.features |= g.Allowed & (1 << w.IntN(len(featureNames)))
			}
		} else {
			w.start(g.Allowed, g.Favoured)
			if g.Allowed.has(Loops) && w.chance(g.EndlessPercent) {
				w.repeatForEver()
			}
		}
		for range changes {
			w.mutate()
		}
		if w.finish(g.Allowed) {
			return w.Sketch
		}
	}
}

// start writes a new sketch.
func (w *writer) start(allowed, favoured Features) {
	features := w.aim.features
	if w.chance(80) {
		features |= favoured
	}
	for bit, percent := range []int{40, 35, 35, 35, 25, 25, 30, 12} { // as in featureNames
		if w.chance(percent) {
			features |= 1 << bit
		}
	}
	if w.aim.loops && w.chance(85) {
		features |= Loops | Arrays
	}
	w.Sketch = &Sketch{features: features & allowed, vars: map[string][]*ir.Var{}}
	w.mainType = w.chooseMainType()
	if w.aim.loops && w.features.has(Loops) && (w.chance(30+5*min(len(w.aim.sizes), 3)) || w.aim.space != nil && w.chance(70)) {
		w.space = w.chooseSpace()
	}
	if w.features.has(Pointers) && w.chance(50) {
		w.add(assign(w.variable(ir.PointerTo(w.mainType)), addressOf(w.variable(w.mainType))))
	}
	w.body()
	w.filler(1)
	if len(w.lines) == 0 {
		w.block()
	}
	w.observe()
}

func (w *writer) chooseMainType() *ir.Type {
	switch {
	case len(w.aim.namedTypes) > 0 && w.chance(70):
		return pick(w, w.aim.namedTypes...)
	case w.features.has(Sized | Floats):
		return ir.Basic(ir.F32)
	case w.features.has(Sized):
		return ir.Basic(pick(w, ir.U8, ir.I8, ir.U8, ir.I8, ir.I32, ir.U32, ir.I64, ir.U64))
	case w.features.has(Floats):
		return ir.FloatType
	case w.chance(5):
		return ir.BoolType
	}
	return ir.IntType
}

func (w *writer) body() {
	hasLoopPattern := slices.ContainsFunc(w.aim.hints, func(c hint) bool {
		return anyStmt(c.stmts, func(s *syntax.Stmt) bool { return s.Body != nil })
	})
	switch {
	case !w.features.has(Loops) || hasLoopPattern && w.chance(80):
		w.instantiate()
	case w.chance(80) && w.countedHints():
	case w.aim.loops && w.chance(30) || w.chance(10):
		w.nest()
	case w.aim.loops || w.chance(30):
		w.filler(1)
		w.loop(w.header(), func() {
			w.instantiate()
			w.filler(1)
		})
	default:
		w.instantiate()
	}
}
