package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"transcheck/depend"
)

const (
	pitch     = 58 // points between neighbouring iterations
	maxArrows = 160
)

// A space is a panel with a point for each iteration of a nest: the outer index runs down, the inner one across.
type space struct {
	*panel
	run    *nestRun
	points map[iteration]*node
	arrows map[[2]iteration]*edge
}

func (p *Picture) addSpace(run *nestRun) *space {
	title := fmt.Sprintf("the loops at lines %d and %d", run.loops[0].Head.Line, run.loops[1].Head.Line)
	s := &space{panel: p.addPanel(title), run: run, points: map[iteration]*node{}, arrows: map[[2]iteration]*edge{}}
	s.pinned = true
	rows, columns := s.addAxis(0), s.addAxis(1)
	for _, at := range run.iterations {
		s.points[at] = s.addNode(node{
			shape: point, text: s.describe(at),
			x: float64(pitch * (1 + slices.Index(columns, at[1]))), y: float64(-pitch * (1 + slices.Index(rows, at[0]))),
		})
	}
	// Where two iterations are joined in several ways, the arrow is of the first kind: flow, then anti, then output.
	slices.SortStableFunc(run.instances, func(a, b instance) int { return cmp.Compare(a.kind, b.kind) })
	for _, i := range run.instances {
		if ends := i.ends(); s.arrows[ends] == nil && len(s.arrows) < maxArrows {
			s.arrows[ends] = s.addEdge(edge{from: s.points[ends[0]], to: s.points[ends[1]], line: lineOf(i.kind)})
		}
	}
	return s
}

func lineOf(kind depend.Kind) string {
	return map[depend.Kind]string{depend.Anti: "dashed", depend.Output: "dotted"}[kind]
}

func (i instance) ends() [2]iteration { return [2]iteration{i.from.at, i.to.at} }

// addAxis labels the values of one index, and returns them in order.
func (s *space) addAxis(level int) []int64 {
	var values []int64
	for _, at := range s.run.iterations {
		values = append(values, at[level])
	}
	slices.Sort(values)
	values = slices.Compact(values)
	for k, value := range values {
		label := node{shape: caption, text: s.run.loops[level].Index.ShownName() + "=" + strconv.FormatInt(value, 10)}
		if along := float64(pitch * (k + 1)); level == 0 {
			label.x, label.y = pitch/3, -along
		} else {
			label.x, label.y = along, -pitch/2
		}
		s.addNode(label)
	}
	return values
}

func (s *space) describe(at iteration) string {
	return fmt.Sprintf("%s = %d, %s = %d", s.run.loops[0].Index.ShownName(), at[0], s.run.loops[1].Index.ShownName(), at[1])
}

func (s *space) caption() []string {
	text := "the iterations are those of one run"
	if s.run.cropped || len(s.arrows) == maxArrows {
		text = "the iterations are part of one run"
	}
	if s.run.sizes != nil {
		text += " with " + depend.ListValues(s.run.sizes)
	}
	return []string{text, "their arrows follow array elements: solid for flow, dashed for anti and dotted for output"}
}

// explain gives each point the dependences that end there.
func (s *space) explain(in *scene) {
	for _, i := range s.run.instances {
		id := s.points[i.to.at].id
		line := fmt.Sprintf("%s here follows %s when %s: %s", i.to.ref.Shown(), i.from.ref.Shown(), s.describe(i.from.at), i.kind)
		if why := in.Why[id]; s.arrows[i.ends()] != nil && !slices.Contains(why.Lines, line) {
			in.Why[id] = reason{append(why.Lines, line), append(why.Path, s.points[i.from.at].id, s.arrows[i.ends()].id)}
		}
	}
}

// mark picks out the arrows of one dependence, and reports whether it has any.
func (s *space) mark(in *scene, d *depend.Dependence) (found bool) {
	for _, i := range s.run.instances {
		if e := s.arrows[i.ends()]; e != nil && s.run.isOf(i, d) {
			in.Marks[e.id], found = path, true
		}
	}
	return found
}
