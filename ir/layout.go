package ir

// A Layout is all of a function's text that is not a node: comments, blank lines, labels, jumps and braces.
// It never changes once built, so clones share it. The printer follows it except where an edit has made it untrue.
type Layout struct {
	Marks    []Mark // in source order
	Comments []string
	Labels   []NamedLabel
	Built    int32 // the number of nodes that the builder made; later IDs were inserted
}

// A Mark is a piece of layout.
type Mark struct {
	Before int32 // the ID of the next node that was built; the entry stands for `func … {` and the exit for `}`
	Ref    int32
	Kind   MarkKind
}

// A MarkKind says what a Mark stands for.
type MarkKind uint8

// The kinds, each with what Ref holds.
const (
	MarkBlank    MarkKind = iota
	MarkComment           // an index of Comments
	MarkTrailing          // likewise; it ends the line of what comes before it
	MarkLabel             // an index of Labels
	MarkLineEnd           // the label before it has a line to itself
	MarkGoto              // an index of Labels
	MarkBreak
	MarkContinue
	MarkThenLabel // of `if e goto l else m`: the index of l
	MarkElseLabel // the index of m
	MarkElse      // the ID of the condition
	MarkElseIf    // likewise; the next node is the `if`
	MarkClose     // likewise; one for each condition of a chain, the last first
)

// EndsLine reports whether a mark of that kind is on the line of what comes before it.
func (k MarkKind) EndsLine() bool {
	return k == MarkTrailing || k == MarkThenLabel || k == MarkElseLabel
}

// IsBrace reports whether a mark of that kind closes a block of the condition that its Ref names.
func (k MarkKind) IsBrace() bool { return k == MarkElse || k == MarkElseIf || k == MarkClose }

// IsPassive reports whether a mark of that kind leaves the flow of control alone: a blank line, comment or label.
func (k MarkKind) IsPassive() bool {
	return k == MarkBlank || k == MarkComment || k == MarkTrailing || k == MarkLabel || k == MarkLineEnd
}

// A NamedLabel is a label of the text.
type NamedLabel struct {
	Name string
	Node int32 // the ID of the node that it leads to
}

// Label returns the node that a label leads to, or nil if there is no such label or the node was removed.
// It takes time linear in the number of labels.
func (f *Func) Label(name string) *Node {
	for _, l := range f.Layout.Labels {
		if l.Name == name && !f.Nodes[l.Node].Removed {
			return f.Nodes[l.Node]
		}
	}
	return nil
}

// Labels returns the names of the labels of f.
func (f *Func) Labels() []string {
	names := make([]string, len(f.Layout.Labels))
	for i, l := range f.Layout.Labels {
		names[i] = l.Name
	}
	return names
}
