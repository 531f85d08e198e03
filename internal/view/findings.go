package view

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// Findings is where a formula or some rules hold in a program, and where rules were refused.
type Findings struct {
	Program *ir.Program
	*trans.Result
	Formula *syntax.Formula // nil for rules
	// Probe lets a page ask about the parts of a condition. It is nil for a still.
	Probe func(trans.Match) *trans.Probe
}

// Matches pictures findings. A page has a scene for each binding, with the states of each subformula.
func Matches(title string, f Findings) *Picture {
	p := &Picture{title: title, legend: []key{{yes, "matches"}, {no, "refused"}, {path, "why not"}}}
	if f.Formula != nil {
		p.legend[0].Text = "holds"
	}
	all := p.addScene("everything")
	all.Caption = f.caption()
	for _, fn := range firstFew(f.funcs(), all, "functions") {
		here := f.in(fn)
		g := p.addFlowGraph(fn.Name, f.Program.Source, fn, here.focus())
		all.Panels = append(all.Panels, g.id)
		here.mark(all, g)
		all.Caption = append(all.Caption, here.firstRefusal()...)
		if f.Formula != nil && f.Probe != nil {
			all.addParts(g, f.Probe(trans.Match{Func: fn}), f.Formula)
		}
		p.addDetails(g, here)
	}
	return p
}

func (f Findings) caption() []string {
	summary := words.Count(f.Count, "match")
	if f.Refused > 0 {
		summary += fmt.Sprintf(", %d refused", f.Refused)
	}
	lines := []string{summary}
	for _, sought := range f.Sought {
		lines = append(lines, sought.String())
	}
	return lines
}

// firstRefusal returns the words for the refusal that a still explains, if it is in this function.
func (f *localFindings) firstRefusal() []string {
	switch r := f.shownRefusal(); {
	case !slices.Contains(f.refusals, r):
		return nil
	case arrowOf(r) == nil:
		return refusalLines(r)[:1] // the rest is the path, which is drawn
	default:
		return refusalLines(r)
	}
}

// shownRefusal returns the refusal that a still explains: the first by a dependence, or else the first.
func (f Findings) shownRefusal() *trans.Refusal {
	if len(f.Refusals) == 0 {
		return nil
	}
	return &f.Refusals[max(0, slices.IndexFunc(f.Refusals, func(r trans.Refusal) bool { return arrowOf(&r) != nil }))]
}

// arrowOf returns the dependence that a refusal rests on, or nil.
func arrowOf(r *trans.Refusal) *arrow {
	if d := r.Dependence; d != nil && d.From != nil && d.To != nil {
		return &arrow{d.From, d.To, dependenceText(d)}
	}
	return nil
}

func refusalLines(r *trans.Refusal) []string {
	lines := r.Lines()
	lines[0] = fmt.Sprintf("line %d: %s", r.Node.Line, lines[0])
	for i := 1; i < len(lines); i++ {
		lines[i] = "  " + lines[i]
	}
	return lines
}

// funcs returns the functions in which something was found, or else all.
func (f Findings) funcs() []*ir.Func {
	found := map[string]bool{}
	for i := range f.Matches {
		found[f.Matches[i].Func.Name] = true
	}
	for i := range f.Refusals {
		found[f.Refusals[i].Func.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(f.Program.Funcs), func(fn *ir.Func) bool { return len(found) > 0 && !found[fn.Name] })
}

// localFindings is the findings in one function.
type localFindings struct {
	Findings
	fn       *ir.Func
	matches  []*trans.Match
	refusals []*trans.Refusal
}

func (f Findings) in(fn *ir.Func) *localFindings {
	here := &localFindings{Findings: f, fn: fn}
	for _, list := range [][]trans.Match{f.Matches, f.Rewrites} {
		for i := range list {
			if m := &list[i]; m.Func.Name == fn.Name && int(m.Node.ID) < len(fn.Nodes) {
				here.matches = append(here.matches, m)
			}
		}
	}
	for i := range f.Refusals {
		if r := &f.Refusals[i]; r.Func.Name == fn.Name {
			here.refusals = append(here.refusals, r)
		}
	}
	return here
}

// own returns the node of the function that n, perhaps of a rewritten copy, stands for.
func (f *localFindings) own(n *ir.Node) *ir.Node { return f.fn.Nodes[n.ID] }

func (f *localFindings) focus() []*ir.Node {
	var nodes []*ir.Node
	if r := f.shownRefusal(); slices.Contains(f.refusals, r) {
		nodes = append(nodes, r.Node)
		if a := arrowOf(r); a != nil {
			nodes = append(nodes, a.from, a.to)
		} else if len(r.Path) > 0 {
			nodes = append(nodes, r.Path[0], r.Path[len(r.Path)-1])
		}
	}
	for _, m := range f.matches {
		nodes = append(nodes, f.own(m.Node))
	}
	for _, r := range f.refusals {
		nodes = append(nodes, r.Node)
	}
	return nodes
}

// mark shows all the findings at once, with every dependence but only one path.
func (f *localFindings) mark(s *scene, g *flowGraph) {
	explained := f.shownRefusal()
	partOfAnother := map[*ir.Node]bool{} // such as a loop's increment, which fits the pattern for its start too
	for _, r := range f.refusals {
		if g.shows(r.Node) && !partOfAnother[r.Node] {
			s.markRefusal(g, r, r == explained)
			for _, n := range actedOn(&r.Match)[1:] {
				partOfAnother[n] = n != r.Node
			}
		}
	}
	byNode := map[*ir.Node][]*trans.Match{}
	for _, m := range f.matches {
		if n := f.own(m.Node); g.shows(n) {
			byNode[n] = append(byNode[n], m)
			s.markMatch(g, m)
		}
	}
	for n, matches := range byNode {
		s.noteMatches(g.idOf(n), matches)
	}
}

// actedOn returns the nodes of a match's actions, its own first.
func actedOn(m *trans.Match) []*ir.Node {
	nodes := []*ir.Node{m.Node}
	if m.Case != nil {
		for _, action := range m.Case.Actions[1:] {
			if n, ok := m.Values[action.Node.ID].(*ir.Node); ok {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

func (s *scene) markMatch(g *flowGraph, m *trans.Match) {
	for _, n := range actedOn(m) {
		if int(n.ID) < len(g.drawnAs) && g.shows(n) {
			s.Marks[g.idOf(n)] = yes
			delete(s.Notes, g.idOf(n)) // of a refusal
		}
	}
}

// noteMatches writes the bindings of the matches at one node into it.
func (s *scene) noteMatches(id string, matches []*trans.Match) {
	const mostNotes, mostReasons = 3, 30
	var notes []string
	for _, m := range matches[:min(len(matches), mostReasons)] {
		if text := matchText(m); text != "" {
			notes = append(notes, text)
		}
	}
	if len(notes) == 0 {
		return
	}
	s.Why[id] = reason{Lines: slices.Concat(notes, s.Why[id].Lines), Path: s.Why[id].Path}
	if m := matches[0]; m.Rule == "" && len(m.Metas) == 1 { // x = a, x = b and x = c fit on a line
		prefix := m.Metas[0].Name + " = "
		notes = []string{prefix + strings.ReplaceAll(strings.Join(notes, " | "), prefix, "")}
	} else if len(matches) > mostNotes {
		notes = append(notes[:mostNotes-1:mostNotes-1], fmt.Sprintf("and %d more", len(matches)-mostNotes+1))
	}
	s.Notes[id] = notes
}

// matchText gives the rule and the bindings. It leaves out the nodes that a rule binds, which the picture shows.
func matchText(m *trans.Match) string {
	if m.Rule == "" {
		return m.Text()
	}
	var parts []string
	for name, text := range m.All() {
		if _, isNode := m.Value(name).(*ir.Node); !isNode {
			parts = append(parts, name+" = "+text)
		}
	}
	return strings.TrimSuffix(m.Rule+": "+strings.Join(parts, ", "), ": ")
}

func (s *scene) markRefusal(g *flowGraph, r *trans.Refusal, withPath bool) {
	id, way := g.idOf(r.Node), g.along(r.Path)
	if a := arrowOf(r); a != nil {
		e := g.addOverlay(*a)
		way, withPath = []string{e.from.id, e.id, e.to.id}, true
	}
	for _, on := range way {
		if withPath && s.Marks[on] == plain {
			s.Marks[on] = path
		}
	}
	s.Marks[id], s.Why[id] = no, reason{Lines: slices.Concat(s.Why[id].Lines, r.Lines()), Path: way}
	if s.Notes[id] == nil {
		s.Notes[id] = []string{r.Rule + ": " + strings.ReplaceAll(r.Summary, "`", "")}
	}
}

// addDetails gives a page a scene for each binding of a formula, or each match and refusal of a rule.
func (p *Picture) addDetails(g *flowGraph, f *localFindings) {
	if f.Probe == nil {
		return
	}
	if f.Formula != nil {
		p.addBindings(g, f)
		return
	}
	for _, m := range f.matches {
		if g.shows(m.Node) && len(p.scenes) < maxScenes && f.Rewrites == nil {
			s := p.addScene(fmt.Sprintf("✓ line %d: %s", m.Node.Line, matchText(m)), g.panel)
			s.Caption = []string{fmt.Sprintf("line %d: %s matches, with %s", m.Node.Line, m.Rule, m.Text())}
			s.markMatch(g, m)
			s.noteMatches(g.idOf(m.Node), []*trans.Match{m})
			s.addParts(g, f.Probe(*m), m.Case.If, m.Case.Choose)
		}
	}
	for i, r := range f.refusals {
		if g.shows(r.Node) && (len(p.scenes) < maxScenes || i < maxScenes/4) {
			s := p.addScene(fmt.Sprintf("✗ line %d: cannot %s", r.Node.Line, r.Subject), g.panel)
			s.Caption = refusalLines(r)
			s.markRefusal(g, r, true)
			s.addParts(g, f.Probe(r.Match), r.Case.If, r.Case.Choose)
		}
	}
}

func (p *Picture) addBindings(g *flowGraph, f *localFindings) {
	scenes := map[string]*scene{}
	for _, m := range f.matches {
		if len(m.Metas) == 0 || !g.shows(m.Node) {
			continue
		}
		text := m.Text()
		if scenes[text] == nil && len(p.scenes) < maxScenes {
			s := p.addScene(f.fn.Name+": "+text, g.panel)
			s.Caption, scenes[text] = []string{"with " + text}, s
			s.addParts(g, f.Probe(*m), f.Formula)
		}
		if s := scenes[text]; s != nil {
			s.markMatch(g, m)
		}
	}
}
