package view

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"transcheck/depend"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/loopnest"
)

const maxDependenceEdges = 24

// Dependences pictures each function's dependence graph beside the iteration space of its first two-deep nest.
// A page has a scene for each further nest, and for each dependence.
// If there are several functions, howToPick ends the caption that says so.
func Dependences(ctx context.Context, program *ir.Program, funcs []*depend.Report, howToPick string) *Picture {
	p := &Picture{title: "deps " + program.Source.Name, legend: []key{{path, "a loop carries it"}}}
	funcs = slices.DeleteFunc(slices.Clone(funcs), func(f *depend.Report) bool { return len(f.Dependences) == 0 })
	if len(funcs) == 0 {
		p.addScene("everything").Caption = []string{"there is no dependence"}
	}
	slices.SortStableFunc(funcs, func(a, b *depend.Report) int { return interest(b) - interest(a) })
	var graphs []*dependenceGraph
	for _, f := range funcs[:min(len(funcs), maxPanels)] {
		g := p.addDependenceGraph(program.Source, f)
		p.addOverviews(ctx, program, g)
		graphs = append(graphs, g)
	}
	if len(funcs) > 1 {
		note := fmt.Sprintf("%s is one of %d functions with dependences%s", funcs[0].Func.Name, len(funcs), howToPick)
		p.scenes[0].Caption = append(p.scenes[0].Caption, note)
	}
	for _, g := range graphs {
		p.addEachDependence(g)
	}
	return p
}

// interest is 1 for a function in which a loop surely carries something through an array, such as a file's kernel.
func interest(f *depend.Report) int {
	if slices.ContainsFunc(f.Dependences, func(d *depend.Dependence) bool { return d.Exact && rank(d) == 0 }) {
		return 1
	}
	return 0
}

// A dependenceGraph is a panel with the statements of a function that have dependences, in their loops.
type dependenceGraph struct {
	*flowGraph
	drawn  []*depend.Dependence
	edgeOf map[*depend.Dependence]*edge
	report *depend.Report
	spaces []*space
}

// A bundle is the two ends of the dependences that share an edge.
type bundle struct{ from, to *ir.Node }

func (p *Picture) addDependenceGraph(source *ir.Source, f *depend.Report) *dependenceGraph {
	g := &dependenceGraph{
		flowGraph: p.newFlowGraph(f.Func.Name, f.Func), edgeOf: map[*depend.Dependence]*edge{}, report: f,
	}
	byRank := func(a, b *depend.Dependence) int { return rank(a) - rank(b) }
	var order []bundle
	bundles, ends := map[bundle][]*depend.Dependence{}, map[*ir.Node]bool{}
	for _, d := range slices.SortedStableFunc(slices.Values(f.Dependences), byRank) {
		b := bundle{d.From, d.To}
		if bundles[b] == nil {
			if d.From == nil || len(order) == maxDependenceEdges {
				continue
			}
			order = append(order, b)
		}
		bundles[b] = append(bundles[b], d)
		g.drawn = append(g.drawn, d)
		ends[d.From] = true
		ends[d.To] = true
	}
	for n := range f.Func.All() {
		if ends[n] {
			g.addStatement(n, g.clusterOf(g.forest.Innermost(n), nil))
		}
	}
	for i := 1; i < len(g.shown); i++ {
		g.addEdge(edge{from: g.drawnAs[g.shown[i-1].ID], to: g.drawnAs[g.shown[i].ID], role: spacer})
	}
	for _, b := range order {
		g.addBundle(b, bundles[b])
	}
	g.listing = listSource(source, g.flowGraph)
	return g
}

// rank puts first what matters most when not all can be drawn: what a loop carries through an array.
func rank(d *depend.Dependence) (rank int) {
	if d.Medium != depend.Element {
		rank++
	}
	if !isCarried(d) {
		rank += 2
	}
	return rank
}

func isCarried(d *depend.Dependence) bool {
	return slices.ContainsFunc(d.Direction, func(way depend.Direction) bool { return way != depend.Equal })
}

func (g *dependenceGraph) addBundle(b bundle, all []*depend.Dependence) {
	drawn := edge{from: g.drawnAs[b.from.ID], to: g.drawnAs[b.to.ID], label: bundleText(all)}
	if g.forest.Func.Compare(b.from.ID, b.to.ID) > 0 {
		drawn.role = back
	}
	e := g.addEdge(drawn)
	for _, d := range all {
		g.edgeOf[d] = e
	}
}

// bundleText returns a line for each variable and kind.
func bundleText(all []*depend.Dependence) string {
	const mostLines = 5
	var lines []string
	for len(all) > 0 && len(lines) < mostLines {
		var alike, others []*depend.Dependence
		for _, d := range all {
			if d.Kind == all[0].Kind && d.Var == all[0].Var {
				alike = append(alike, d)
			} else {
				others = append(others, d)
			}
		}
		lines, all = append(lines, dependenceText(alike...)), others
	}
	if len(all) > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", len(all)))
	}
	return strings.Join(lines, "\n")
}

// dependenceText returns a label such as `a: flow (<, =) (<, <)`, for dependences of one kind through one variable.
// A question mark follows one that is only assumed.
func dependenceText(all ...*depend.Dependence) string {
	words := []string{all[0].Kind.String()}
	if v := all[0].Var; v != nil {
		words[0] = v.ShownName() + ": " + words[0]
	}
	for _, d := range all {
		word := strings.TrimPrefix(d.DirectionText(), "()")
		if !d.Exact {
			word += "?"
		}
		if word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// addOverviews adds a scene with the whole graph for each iteration space, or one with the graph alone.
func (p *Picture) addOverviews(ctx context.Context, program *ir.Program, g *dependenceGraph) {
	f := g.report.Func
	for _, nest := range g.nests() {
		// A grid without arrows says that the loops are parallel, so it is drawn only if they are.
		parallel := isParallel(nest[0]) && isParallel(nest[1])
		if run := runNest(ctx, program, f, nest); run.instances != nil || parallel && run.iterations != nil {
			g.spaces = append(g.spaces, p.addSpace(run))
		}
	}
	slices.SortStableFunc(g.spaces, func(a, b *space) int { return min(len(b.arrows), 1) - min(len(a.arrows), 1) })
	if g.spaces == nil {
		g.markAll(p.addScene(f.Name, g.panel))
	}
	for _, nest := range g.spaces {
		s := p.addScene(fmt.Sprintf("%s, with the loop at line %d", f.Name, nest.run.loops[1].Head.Line), g.panel, nest.panel)
		g.markAll(s)
		s.Caption = append(s.Caption, nest.caption()...)
		nest.explain(s)
	}
}

// isParallel reports whether a loop is parallel in the run that is drawn, whose pointers do not overlap.
func isParallel(l *depend.LoopReport) bool {
	isAssumed := func(c depend.Condition) bool { return c.Kind != depend.Apart }
	return l.Verdict == depend.Parallel || l.Verdict == depend.Conditional && !slices.ContainsFunc(l.Conditions, isAssumed)
}

// nests returns the first few pairs of loops with indices, one directly in the other, that hold an end of a dependence.
func (g *dependenceGraph) nests() (nests [][2]*depend.LoopReport) {
	const most = 4
	indexed := map[*loopnest.Loop]*depend.LoopReport{}
	for _, l := range g.report.Loops {
		if l.Index == nil {
			continue
		}
		indexed[l.Loop] = l
		if outer := indexed[l.Parent]; outer != nil && len(nests) < most && slices.ContainsFunc(g.shown, l.Contains) {
			nests = append(nests, [2]*depend.LoopReport{outer, l})
		}
	}
	return nests
}

func (g *dependenceGraph) markAll(s *scene) {
	summary := words.Count(len(g.report.Dependences), "dependence")
	if len(g.drawn) < len(g.report.Dependences) {
		summary += fmt.Sprintf(", of which %d are drawn", len(g.drawn))
	}
	s.Caption = []string{summary}
	for _, d := range g.drawn {
		e := g.edgeOf[d]
		if isCarried(d) {
			s.Marks[e.id] = path
		}
		if why := s.Why[e.from.id]; len(why.Lines) < maxScenes {
			s.Why[e.from.id] = reason{Lines: append(why.Lines, d.Explain()...)}
		}
	}
}

func (p *Picture) addEachDependence(g *dependenceGraph) {
	for _, d := range g.drawn[:min(len(g.drawn), maxScenes)] {
		s := p.addScene(fmt.Sprintf("%s → %s  %s", d.From.Name(), d.To.Name(), dependenceText(d)), g.panel)
		s.Caption, s.Legend = d.Explain(), []key{{path, "this dependence"}}
		e := g.edgeOf[d]
		s.Marks[e.id] = path
		s.Marks[e.from.id] = path
		s.Marks[e.to.id] = path
		for _, nest := range g.spaces {
			if nest.mark(s, d) {
				s.Panels = append(s.Panels, nest.id)
				break
			}
		}
	}
}
