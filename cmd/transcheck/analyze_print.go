package main

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"transcheck/dataflow/analyses"
	"transcheck/internal/jsonout"
	"transcheck/ir"
)

// A table can be quadratic in its program, so both forms go out a row at a time.

// analyzeWidest is the longest cell that makes its column wider.
const analyzeWidest = 48

// An analyzeTable holds the widths of all columns but the last.
type analyzeTable [3]int

func newAnalyzeTable(r *analyses.Report) *analyzeTable {
	t := &analyzeTable{len("entry"), len("statement"), len("IN")}
	fit := func(row analyses.Row) {
		if row.In != nil && row.In.Len() > analyzeWidest/3 {
			row.In = nil
		}
		for i, cell := range []string{row.Node.Name(), analyzeStatement(row.Node), analyzeSet(row.In)} {
			if width := utf8.RuneCountInString(cell); width <= analyzeWidest {
				t[i] = max(t[i], width)
			}
		}
	}
	for _, rows := range [][]analyses.Row{r.Rows, r.MOP} {
		for _, row := range rows {
			fit(row)
		}
	}
	for _, step := range r.Trace {
		fit(step.Row)
	}
	return t
}

func (t *analyzeTable) line(s *session, mark, node, statement, in, out string) {
	s.printf("%1s %-*s  %-*s  %-*s  %s\n", mark, t[0], node, t[1], statement, t[2], in, out)
}

func (t *analyzeTable) row(s *session, mark string, row analyses.Row) {
	t.line(s, mark, row.Node.Name(), analyzeStatement(row.Node), analyzeSet(row.In), analyzeSet(row.Out))
}

func analyzeStatement(n *ir.Node) string {
	if n.Kind == ir.Entry || n.Kind == ir.Exit {
		return ""
	}
	return n.String()
}

func analyzeSet(facts analyses.Facts) string {
	if facts == nil {
		return "unreachable"
	}
	return "{" + strings.Join(facts.Strings(), ", ") + "}"
}

func (c *analyzeCmd) printTables(s *session, reports []*analyses.Report) {
	for i, r := range reports {
		if i > 0 {
			s.printf("\n")
		}
		s.printf("%s in %s (%s, %s, %s fixed point)\n", c.Name, r.Func.Name, r.Direction, r.Paths, r.Fixpoint)
		t := newAnalyzeTable(r)
		t.line(s, "", "node", "statement", "IN", "OUT")
		c.printTrace(s, t, r)
		differing := c.printRows(s, t, r)
		s.printf("%s: visits %d, rounds %d\n", c.Solver, r.Visits, r.Rounds)
		if c.MOP && differing == 0 {
			s.printf("the meet over all paths is the same\n")
		} else if c.MOP {
			s.printf("the meet over all paths knows more at the nodes marked !\n")
		}
	}
}

func (c *analyzeCmd) printTrace(s *session, t *analyzeTable, r *analyses.Report) {
	round := 0
	for _, step := range r.Trace {
		if step.Round != round {
			round = step.Round
			s.printf("round %d\n", round)
		}
		switch {
		case !c.shows(step.Node) || s.ctx.Err() != nil:
		case step.Changed:
			t.row(s, "*", step.Row)
		default:
			t.row(s, "", step.Row)
		}
	}
	if c.Trace {
		s.printf("fixed point\n")
	}
}

// printRows returns at how many nodes the meet over all paths differs.
func (c *analyzeCmd) printRows(s *session, t *analyzeTable, r *analyses.Report) (differing int) {
	for i, row := range r.Rows {
		switch {
		case !c.shows(row.Node) || s.ctx.Err() != nil:
		case c.MOP && r.MOP[i] != row:
			differing++
			t.row(s, "!", row)
			t.line(s, "", "", "all paths", analyzeSet(r.MOP[i].In), analyzeSet(r.MOP[i].Out))
		default:
			t.row(s, "", row)
		}
	}
	return differing
}

type analyzeFacts struct {
	Reachable bool     `json:"reachable"`
	In        []string `json:"in"`
	Out       []string `json:"out"`
}

type analyzeNode struct {
	Func      string `json:"func"`
	Node      string `json:"node"`
	Statement string `json:"statement"`
	analyzeFacts
	MOP     *analyzeFacts `json:"mop,omitempty"`
	Differs *bool         `json:"differs,omitempty"`
	Round   int           `json:"round,omitempty"`
	Changed *bool         `json:"changed,omitempty"`
}

func newAnalyzeNode(f *ir.Func, row analyses.Row) *analyzeNode {
	node := &analyzeNode{Func: f.Name, Node: row.Node.Name(), Statement: row.Node.String()}
	if row.In != nil {
		node.analyzeFacts = analyzeFacts{true, row.In.Strings(), row.Out.Strings()}
	}
	return node
}

func (c *analyzeCmd) printJSON(s *session, reports []*analyses.Report) error {
	object := jsonout.NewObject(s.out)
	object.Field("analysis", c.Name)
	object.Field("solver", c.Solver)
	object.List("funcs")
	for _, r := range reports {
		object.Item(map[string]any{
			"func": r.Func.Name, "direction": r.Direction.String(), "paths": r.Paths.String(),
			"fixpoint": r.Fixpoint.String(), "visits": r.Visits, "rounds": r.Rounds,
		})
	}
	object.List("nodes")
	for _, r := range reports {
		c.addNodes(s, object, r)
	}
	if c.Trace {
		object.List("trace")
		for _, r := range reports {
			c.addVisits(s, object, r)
		}
	}
	return cmp.Or(s.ctx.Err(), object.End())
}

func (c *analyzeCmd) addNodes(s *session, object *jsonout.Object, r *analyses.Report) {
	for i, row := range r.Rows {
		if !c.shows(row.Node) || s.ctx.Err() != nil {
			continue
		}
		node := newAnalyzeNode(r.Func, row)
		if c.MOP {
			node.MOP, node.Differs = &newAnalyzeNode(r.Func, r.MOP[i]).analyzeFacts, new(r.MOP[i] != row)
		}
		object.Item(node)
	}
}

func (c *analyzeCmd) addVisits(s *session, object *jsonout.Object, r *analyses.Report) {
	for _, visit := range r.Trace {
		if c.shows(visit.Node) && s.ctx.Err() == nil {
			node := newAnalyzeNode(r.Func, visit.Row)
			node.Round, node.Changed = visit.Round, &visit.Changed
			object.Item(node)
		}
	}
}
