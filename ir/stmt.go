package ir

// A StmtKind is the form of a node's statement.
type StmtKind uint8

// The forms, each with what it keeps in Dst and Src.
const (
	Skip StmtKind = iota
	Entry
	Exit
	Assign  // Dst: an OpVar, OpIndex or OpDeref. Src: a value
	Call    // Dst: an OpVar, or nil. Src: an OpCall
	New     // Dst: an OpVar. Src: an OpNew
	Declare // Dst: an OpVar. Src: an OpShape
	Read    // Dst: an OpVar
	Write   // Src
	Free    // Src
	Return  // Src, or nil
	Cond    // Src: a bool or an integer

	StmtKinds = iota // the number of forms
)

// A Stmt is what a node does. All that it evaluates is in Dst and Src.
type Stmt struct {
	Kind     StmtKind
	Dst, Src *Expr
}

// Equal reports whether s and t are the same statement.
func (s Stmt) Equal(t Stmt) bool { return s.Kind == t.Kind && s.Dst.Equal(t.Dst) && s.Src.Equal(t.Src) }

// Any reports whether test holds of some part of s, its target included.
func (s Stmt) Any(test func(*Expr) bool) bool { return s.Dst.Any(test) || s.Src.Any(test) }

// Walk visits each part of s, its target included.
func (s Stmt) Walk(visit func(*Expr)) {
	s.Dst.Walk(visit)
	s.Src.Walk(visit)
}

// Step returns the operator and the literal of `i := i + c` or `i := i - c`, written just so; else 0 and nil.
func (s Stmt) Step() (op Op, by *Expr) {
	if s.Kind != Assign || s.Dst.Op != OpVar || s.Src.Op != OpAdd && s.Src.Op != OpSub {
		return 0, nil
	}
	if !s.Src.Args[0].Equal(s.Dst) || s.Src.Args[1].Op != OpConst {
		return 0, nil
	}
	return s.Src.Op, s.Src.Args[1]
}
