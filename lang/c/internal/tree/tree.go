// Package tree reads a C file into small syntax trees whose names are resolved and whose parts know their bytes.
// It is the only importer of modernc.org/cc.
//
// In `a[i] += SCALE(x) * s.w`, the assignment and each of its operands has a [Span]; the operands that SCALE made
// have none of their own, and `s.w` is an [Unknown] expression that says why. Types are those of x86-64 Linux.
package tree

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A File is the functions that a C file defines.
type File struct {
	Source *ir.Source
	Funcs  []*Func
	Tokens []csyntax.Token // the file's own, before preprocessing

	Pragmas  []Pragma // those of the file itself, in order
	LineUses []Span   // the outermost macro calls in which __LINE__ or __COUNTER__ is expanded

	flat   *flatText           // while the file is parsed
	macros map[string][]string // the names in each macro's replacement, but for its parameters
	names  map[string]bool     // every macro, and every name at file scope
}

// A Span is a stretch of the file, from Start up to End.
type Span struct {
	Start, End int
	Whole      bool // no macro call reaches over either end, so the text stands for this part and no more
}

// Holds reports whether the byte at an offset lies in s.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// A Func is a function's definition.
type Func struct {
	*Object // its Number is the result's; Why says why the function has no model
	Params  []*Object
	Body    *Stmt
	Void    bool
	Named   []*Object // what it declares or mentions, in order of first mention
	Others  []string  // the typedefs and enumeration constants that it declares
}

// A Storage says how long an object lives.
type Storage uint8

// The kinds of storage. Static covers globals too.
const (
	Local Storage = iota
	Param
	Static
	Function
)

// An Object is a variable or a function. The declarations of one global share an Object.
type Object struct {
	Name    string
	Storage Storage
	Number  csyntax.Number // of a scalar, or of the elements
	Dims    []Dim          // of an array; a pointer has one more than what it points to
	Why     string         // if not empty, why it is none of those
	Scope   Span           // where it can be named

	Pointer, Restrict, Const bool
	External                 bool    // other files can name it
	Defined                  bool    // this file gives it its first value
	Assigned                 bool    // as a whole, other than by its declaration
	Escapes                  bool    // its address is taken, or it is an array and is used as a pointer
	Pinned                   bool    // its type matters: it stands under sizeof
	Sizes                    []*Expr // the sizeofs that name it, each of which is a Literal
	Init                     []Element
	Func                     *Func // the definition of a function
}

// A Dim is an extent: a Count, an Expr, or neither if C does not give it.
type Dim struct {
	Count int64
	Expr  *Expr
}

// An Element is the first value of a scalar, or of the element that has a place in row-major order.
type Element struct {
	Place int64
	Value *Expr
}

// An ExprKind is the form of an expression.
type ExprKind uint8

// The forms, each with what it keeps in Kids.
const (
	Name    ExprKind = iota // Object
	Literal                 // Number and Bits
	Paren                   // the operand
	Unary                   // the operand; Op is one of + - ~ ! * & ++ --
	Postfix                 // the operand; Op is ++ or --
	Binary                  // both operands; Op may be a comma
	Assign                  // both sides; Op is empty for a plain assignment, else the operator without its =
	Choice                  // the three operands of ?:
	Cast                    // the operand; Number, or none for void
	Index                   // the array and the subscript
	Call                    // the function, then the arguments
	String                  // Op is the text, with its quotes
	Unknown                 // whatever it mentions; Op is the reason
)

// An Expr is an expression.
type Expr struct {
	Span
	Kind   ExprKind
	Op     string
	Kids   []*Expr
	Object *Object
	Number csyntax.Number
	Bits   uint64 // as in ir.Expr
	Words  string // of an Unknown: its tokens after preprocessing
}

// Bare returns e without its parentheses.
func (e *Expr) Bare() *Expr {
	for e.Kind == Paren {
		e = e.Kids[0]
	}
	return e
}

// Precedence returns the level of e once its macros are expanded.
func (e *Expr) Precedence() csyntax.Precedence {
	switch e.Kind {
	case Binary:
		return csyntax.PrecedenceOf(e.Op)
	case Assign:
		return csyntax.PrecAssign
	case Choice:
		return csyntax.PrecChoice
	case Unary, Cast:
		return csyntax.PrecUnary
	case Unknown:
		return csyntax.PrecComma
	}
	return csyntax.PrecPostfix
}

// Changes reports whether e's own operator assigns to its first operand.
func (e *Expr) Changes() bool {
	return e.Kind == Assign || e.Kind == Postfix || e.Kind == Unary && len(e.Op) == 2
}

// Walk visits e, which may be nil, and then each of its parts.
func (e *Expr) Walk(visit func(*Expr)) {
	if e != nil {
		visit(e)
		for _, kid := range e.Kids {
			kid.Walk(visit)
		}
	}
}

// A StmtKind is the form of a statement.
type StmtKind uint8

// The forms, each with the fields that it uses.
const (
	Eval        StmtKind = iota // Expr, or nil for an empty statement
	Block                       // Body
	Declaration                 // Head is the specifiers; Body holds a Declarator for each name
	Declarator                  // Object, or nil for a type; Head ends before the =; Expr is what its type evaluates
	If                          // Expr, and one or two in Body
	While                       // Expr, Body
	Do                          // Body, Expr
	For                         // Init, Expr and Step, each perhaps nil; Body
	Switch                      // Expr, Body
	Case                        // Expr, or nil for default; Body
	Label                       // Name, Body
	Goto                        // Name
	Break                       //
	Continue                    //
	Return                      // Expr, or nil
)

// A Stmt is a statement, a declaration or one of its declarators.
type Stmt struct {
	Span
	Kind       StmtKind
	Head       Span // of a loop or an if: from its keyword to its closing parenthesis
	Expr, Step *Expr
	Init       *Stmt
	Body       []*Stmt
	Name       string
	Object     *Object
}

// Walk visits s, which may be nil, and then each statement in it, in source order.
func (s *Stmt) Walk(visit func(*Stmt)) {
	if s != nil {
		visit(s)
		s.Init.Walk(visit)
		for _, kid := range s.Body {
			kid.Walk(visit)
		}
	}
}

// WalkExprs visits every expression in s, and their parts.
func (s *Stmt) WalkExprs(visit func(*Expr)) {
	s.Walk(func(s *Stmt) {
		s.Expr.Walk(visit)
		s.Step.Walk(visit)
		if s.Object != nil && s.Object.Storage == Local {
			for _, element := range s.Object.Init {
				element.Value.Walk(visit)
			}
		}
	})
}
