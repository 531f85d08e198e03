package transcheck

import (
	"transcheck/depend"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// Deps is the JSON shape of the loops and dependences of some functions.
type Deps struct {
	Loops []Loop `json:"loops"`
	Bands []Band `json:"bands"`
	// ConditionalBands may be permuted only if some pointers do not overlap.
	ConditionalBands []Band       `json:"conditional_bands,omitempty"`
	Dependences      []Dependence `json:"dependences"`
}

// A Loop is named by its head, the node that its back edges lead to.
type Loop struct {
	Func       string           `json:"func"`
	Head       string           `json:"head"`
	Line       int32            `json:"line"`
	Parent     string           `json:"parent,omitempty"`
	Index      string           `json:"index,omitempty"`
	Induction  map[string]int64 `json:"induction"` // the step of each induction variable
	Verdict    string           `json:"verdict"`   // parallel, conditional, serial or unknown
	Reason     string           `json:"reason"`
	Parallel   bool             `json:"parallel"` // the verdict is parallel
	Conditions []Condition      `json:"conditions,omitempty"`
	Private    []string         `json:"private,omitempty"`
	LastValue  []string         `json:"last_value,omitempty"` // the private and induction variables that are read afterwards
	Scratch    []string         `json:"scratch,omitempty"`    // pointers to storage of which each iteration needs its own copy
	Reductions []string         `json:"reductions,omitempty"`
	Witness    *Conflict        `json:"witness,omitempty"`  // if the verdict is serial
	Blocker    *Dependence      `json:"blocker,omitempty"`  // a dependence that the loop may carry
	Abridged   bool             `json:"abridged,omitempty"` // not all that it carries is listed
	// Apart has the names in the conditions of the kind apart.
	Apart depend.Overlaps `json:"apart,omitempty"`
}

// A Condition is one thing on which a conditional verdict rests.
type Condition struct {
	Kind   string  `json:"kind"` // holds, apart, distinct or rounding
	Text   string  `json:"text"`
	Ranges []Range `json:"ranges,omitempty"`
}

// A Range is the bytes from Base + Low up to Base + High. The bounds are left out if no formula gives them.
type Range struct {
	Base    string `json:"base"`
	Rows    bool   `json:"rows,omitempty"` // Base stands for each row that the loop uses
	Low     string `json:"low,omitempty"`
	High    string `json:"high,omitempty"`
	Written bool   `json:"written"`
}

// A Conflict is an input on which the order of two iterations matters. All its counts start at 0.
type Conflict struct {
	Input      *interp.Input `json:"input"`
	Steps      int           `json:"steps,omitempty"` // for which the run was followed, if it had not ended by then
	Execution  int           `json:"execution"`       // of the loop, in that run
	Iterations [2]int        `json:"iterations"`
	Kind       string        `json:"kind"`
	Through    string        `json:"through"`
	Lines      [2]int32      `json:"lines"`
}

// A Band is a nest of loops that may be put in any order.
type Band struct {
	Func  string          `json:"func"`
	Heads []string        `json:"heads"`
	Apart depend.Overlaps `json:"apart,omitempty"` // the pairs that must not overlap
}

// A Dependence is two references that touch the same memory in an order that matters. From runs first.
type Dependence struct {
	Func      string   `json:"func"`
	Through   string   `json:"through"`
	Array     string   `json:"array,omitempty"`
	Variable  string   `json:"variable,omitempty"`
	Kind      string   `json:"kind"`
	From      string   `json:"from"`
	To        string   `json:"to"`
	FromRef   string   `json:"from_ref"`
	ToRef     string   `json:"to_ref"`
	Direction []string `json:"direction"`
	Distance  []*int64 `json:"distance"` // nil where it varies
	Exact     bool     `json:"exact"`    // false if it could only not be ruled out
	Reduction bool     `json:"reduction,omitempty"`
	Remark    string   `json:"remark,omitempty"`
	Witness   *Witness `json:"witness"`
}

// A Witness is a pair of iterations that have a dependence: the indices of all loops around each statement.
type Witness struct {
	Params map[string]any `json:"params"`
	From   []int64        `json:"from"`
	To     []int64        `json:"to"`
}

// NewDeps returns what [depend.List] found, in the shape of its JSON.
func NewDeps(reports []*depend.Report) Deps {
	all := Deps{Loops: []Loop{}, Bands: []Band{}, Dependences: []Dependence{}}
	for _, r := range reports {
		for _, l := range r.Loops {
			all.Loops = append(all.Loops, newLoop(r, l))
		}
		for _, band := range r.Bands {
			made := Band{Func: r.Func.Name, Apart: band.Overlaps}
			for _, l := range band.Loops {
				made.Heads = append(made.Heads, l.Head.Name())
			}
			if len(made.Apart) == 0 {
				all.Bands = append(all.Bands, made)
			} else {
				all.ConditionalBands = append(all.ConditionalBands, made)
			}
		}
		for _, d := range r.Dependences {
			all.Dependences = append(all.Dependences, newDependence(r, d))
		}
	}
	return all
}

func newLoop(r *depend.Report, l *depend.LoopReport) Loop {
	made := Loop{
		Func: r.Func.Name, Head: l.Head.Name(), Line: l.Head.Line, Induction: map[string]int64{},
		Verdict: l.Verdict.String(), Reason: l.Reason, Parallel: l.Verdict == depend.Parallel, Abridged: l.Abridged,
	}
	if l.Parent != nil {
		made.Parent = l.Parent.Head.Name()
	}
	if l.Index != nil {
		made.Index = l.Index.ShownName()
	}
	for _, v := range l.Inductions {
		if v.Step != 0 {
			made.Induction[v.Var.ShownName()] = v.Step
		}
		if v.Last {
			made.LastValue = append(made.LastValue, v.Var.ShownName())
		}
	}
	for _, p := range l.Private {
		made.Private = append(made.Private, p.Var.ShownName())
		if p.Last {
			made.LastValue = append(made.LastValue, p.Var.ShownName())
		}
	}
	for _, pointer := range l.Scratch {
		made.Scratch = append(made.Scratch, r.Spell(pointer))
	}
	for _, reduction := range l.Reductions {
		made.Reductions = append(made.Reductions, r.Spell(reduction.Target))
	}
	for _, c := range l.Conditions {
		made.Conditions = append(made.Conditions, newCondition(r, c))
		if c.Kind == depend.Apart {
			made.Apart = append(made.Apart, [2]string{c.Ranges[0].Name, c.Ranges[1].Name})
		}
	}
	if c := l.Conflict; c != nil {
		made.Witness = &Conflict{
			Input: c.Input, Steps: c.Steps, Execution: c.Execution, Iterations: c.Iterations,
			Kind: c.Kind.String(), Through: c.Medium.String(), Lines: c.Lines,
		}
	}
	if l.Blocker != nil {
		made.Blocker = new(newDependence(r, l.Blocker))
	}
	return made
}

func newCondition(r *depend.Report, c depend.Condition) Condition {
	made := Condition{Kind: c.Kind.String(), Text: c.Text}
	for _, bytes := range c.Ranges {
		shown := Range{Base: r.Spell(bytes.Base), Rows: bytes.Rows, Written: bytes.Written}
		if bytes.Low != nil {
			shown.Low, shown.High = r.Spell(bytes.Low), r.Spell(bytes.High)
		}
		made.Ranges = append(made.Ranges, shown)
	}
	return made
}

func newDependence(r *depend.Report, d *depend.Dependence) Dependence {
	made := Dependence{
		Func: r.Func.Name, Through: d.Medium.String(), Kind: d.Kind.String(), From: d.From.Name(), To: d.To.Name(),
		Direction: words.Strings(d.Direction), Distance: make([]*int64, len(d.Direction)),
		Exact: d.Exact, Reduction: d.Reduction, Remark: d.Remark(),
	}
	made.FromRef, made.ToRef = d.Names()
	switch d.Medium {
	case depend.Element:
		made.Array = d.Var.ShownName()
	case depend.Scalar:
		made.Variable = d.Var.ShownName()
	}
	for k, distance := range d.Distance() {
		if distance.Fixed {
			made.Distance[k] = new(distance.Value)
		}
	}
	if w := d.Witness(); w != nil {
		made.Witness = &Witness{Params: witnessParams(r.Scalars, w), From: numbers(w.From), To: numbers(w.To)}
	}
	return made
}

// witnessParams gives every scalar parameter a value, so that a witness is a whole input but for its arrays.
func witnessParams(scalars []*ir.Var, w *depend.Witness) map[string]any {
	params := map[string]any{}
	for _, p := range scalars {
		switch p.Type.Kind {
		case ir.Pointer:
			params[p.Name] = nil
		case ir.Bool:
			params[p.Name] = false
		default:
			params[p.Name] = 0
		}
	}
	for _, v := range w.Params {
		switch v.Var.Type.Kind {
		case ir.Bool:
			params[v.Var.Name] = v.Value != 0
		case ir.U64:
			params[v.Var.Name] = uint64(v.Value)
		default:
			params[v.Var.Name] = v.Value
		}
	}
	return params
}

func numbers(values []depend.Value) []int64 {
	list := make([]int64, len(values))
	for k, v := range values {
		list[k] = v.Value
	}
	return list
}
