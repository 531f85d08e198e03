package view

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/prove"
	"transcheck/prove/proof"
)

// Proofs pictures the verdicts on rules: the program that each refuted one breaks, and then what every verdict
// rests on.
func Proofs(title string, report *prove.Report) *Picture {
	p := &Picture{title: title, legend: differenceLegend}
	results := slices.Concat(report.Analyses, report.Rules)
	for _, r := range results {
		if r.Verdict == prove.Refuted && len(p.scenes) < maxScenes {
			p.addCounterexample(r)
		}
	}
	verdicts := p.addPanel("")
	verdicts.sideways = true
	s := p.addScene("every verdict", verdicts)
	s.Legend = []key{{yes, "proved"}, {no, "refuted, or not shown"}, {faint, "not proved"}}
	if len(results) > maxNodes {
		s.Caption, results = []string{fmt.Sprintf("the first %d of %d", maxNodes, len(results))}, results[:maxNodes]
	}
	for _, r := range slices.Backward(results) { // sideways, Graphviz stacks from the bottom
		s.addVerdict(verdicts, r)
	}
	return p
}

func (p *Picture) addCounterexample(r *prove.Result) {
	broken := r.Test.Counterexample
	c := change{
		Label: r.Name + " is refuted", Before: broken.Before, After: broken.After, remarks: map[*ir.Node]remark{},
		Caption: slices.Concat(r.Lines()[:1], broken.InputLines(), broken.Difference.Lines()),
	}
	c.noteDifference(broken.Difference)
	c.Func = "" // the input may enter by a function that did not change
	p.addChange(c, 1)
}

// addVerdict adds a rule, with an edge to each kind of obligation in its proof.
func (s *scene) addVerdict(to *panel, r *prove.Result) {
	rule := to.addNode(node{text: r.Name + ": " + r.Verdict.String()})
	s.Marks[rule.id] = cmp.Or(map[prove.Verdict]mark{prove.Proved: yes, prove.Refuted: no}[r.Verdict], faint)
	s.Notes[rule.id], s.Why[rule.id] = []string{r.Summary()}, reason{Lines: r.Lines()}
	if r.Proof == nil {
		return
	}
	failure := r.Proof.Failure()
	var names []proof.Name
	asked := map[proof.Name]int{}
	for _, o := range r.Proof.Obligations {
		asked[o.Name]++
		if asked[o.Name] == 1 {
			names = append(names, o.Name)
		}
	}
	for _, name := range names {
		obligation := to.addNode(node{text: fmt.Sprint(name), shape: condition})
		to.addEdge(edge{from: rule, to: obligation})
		s.Notes[obligation.id] = []string{words.Count(asked[name], "case")}
		if failure != nil && failure.Name == name {
			s.Marks[obligation.id], s.Why[obligation.id] = no, reason{Lines: []string{failure.Error()}}
			s.Notes[obligation.id] = wrap(failure.Error(), nodeWidth)
		} else if r.Verdict == prove.Proved {
			s.Marks[obligation.id] = yes
		}
	}
}
