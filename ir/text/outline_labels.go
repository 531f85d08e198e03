package text

import (
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/ir/internal/slab"
)

// A labelling settles the labels of an outline. A label is direct if it reaches its node with no jump or brace
// in between. Every goto that the printer adds names such a one, so it cannot close a cycle of jumps.
type labelling struct {
	names  []string            // by node ID, its first direct label
	added  []bool              // by node ID, whether that is new
	others map[string]*ir.Node // the further direct labels
	used   map[string]bool     // of the labels of removed nodes, whether a goto names them
	taken  []bool              // by n, whether there is a label Ln
	serial int                 // the n of the last one added
}

// nameTargets gives each goto a label, adds those that are missing, and drops those of removed nodes that no
// goto names.
func (o *outliner) nameTargets() {
	l := o.findLabels()
	for i := range o.lines {
		line := &o.lines[i]
		if line.Kind != LineGoto && line.Kind != LineIfGoto {
			continue
		}
		to := line.Node
		if line.Kind == LineIfGoto {
			to = to.Succ[0]
		}
		if line.Text == "" || line.movable && l.others[line.Text] != to {
			if l.names[to.ID] == "" {
				for l.serial++; l.taken[l.serial]; {
					l.serial++
				}
				l.names[to.ID], l.added[to.ID] = "L"+strconv.Itoa(l.serial), true
			}
			line.Text = l.names[to.ID]
		}
		if _, movable := l.used[line.Text]; movable {
			l.used[line.Text] = true
		}
	}
	o.placeLabels(l)
}

// labelled returns the node that a label just before l would lead to directly, or nil.
func (l *Line) labelled() *ir.Node {
	if l.Kind == LineEnd {
		return l.Step
	}
	if l.Kind.startsNode() && l.Kind != LineElse {
		return l.Node
	}
	return nil
}

func (o *outliner) findLabels() *labelling {
	l := &labelling{
		names: make([]string, len(o.fn.Nodes)), added: make([]bool, len(o.fn.Nodes)),
		others: map[string]*ir.Node{}, used: map[string]bool{}, taken: make([]bool, len(o.lines)+2),
	}
	next := o.fn.Exit
	for i := len(o.lines) - 1; i >= 0; i-- {
		line := &o.lines[i]
		if line.Kind != LineLabel {
			if line.Kind != lineSpare && !line.Kind.isRemark() {
				next = line.labelled()
			}
			continue
		}
		if line.movable {
			l.used[line.Text] = false
		}
		if digits, ours := strings.CutPrefix(line.Text, "L"); ours {
			if n, err := strconv.ParseInt(digits, 10, 32); err == nil && n < int64(len(l.taken)) {
				l.taken[n] = true
			}
		}
		if line.Node == next {
			if later := l.names[next.ID]; later != "" {
				l.others[later] = next
			}
			l.names[next.ID] = line.Text
		}
	}
	return l
}

func (o *outliner) placeLabels(l *labelling) {
	old := o.lines
	o.lines = make([]Line, 0, len(old)+len(old)/8)
	place := func(n *ir.Node, depth int32) {
		if n != nil && l.added[n.ID] {
			o.lines = slab.Push(o.lines, Line{Kind: LineLabel, Node: n, Text: l.names[n.ID], Depth: depth, joined: true})
		}
	}
	for _, line := range old {
		switch {
		case line.Kind == LineLabel && line.movable && !l.used[line.Text]:
			continue
		case line.Kind == LineEnd:
			place(line.Step, line.Depth+1)
		default:
			place(line.labelled(), line.Depth)
		}
		o.lines = slab.Push(o.lines, line)
	}
	place(o.fn.Exit, 0)
}
