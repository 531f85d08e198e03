package depend

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// An assumption is written as `deps` writes a condition: comparisons of integers, in C's notation or the graph's. Go's
// expressions have the same grammar, but for `->`, so its parser reads them.

const maxAssumptionLength = 4096

var errNoSuchName = errors.New("no function has all its names among its parameters and the globals that it uses")

// Assume adds a condition, such as `ld >= m` or `l->size >= l->w * l->h`, to the [ir.Signature.Assumed] of each function
// that has all its names. It changes the program in place, and so must be called before that is used.
func Assume(p *ir.Program, text string) error {
	tree, err := parser.ParseExpr(strings.ReplaceAll(text, "->", "."))
	if err != nil || len(text) > maxAssumptionLength {
		return fmt.Errorf("cannot assume %q: it is not a condition such as ld >= m", text)
	}
	cause, found := errNoSuchName, false
	for _, f := range p.Funcs {
		e, err := assumptionIn(f, tree)
		if err == nil {
			e, err = ir.CheckExpr(e)
		}
		switch {
		case err == nil && e.Type != ir.BoolType:
			cause = errors.New("it is not a comparison")
		case err == nil && !e.Any(func(part *ir.Expr) bool { return part.Op == ir.OpVar }):
			cause = errors.New("it names no variable")
		case err == nil:
			f.Assumed = append(f.Assumed, e)
			found = true
		case !errors.Is(err, errNoSuchName):
			cause = err
		}
	}
	if !found {
		return fmt.Errorf("cannot assume %q: %w", text, cause)
	}
	return nil
}

var (
	assumedOperators = map[token.Token]ir.Op{
		token.LOR: ir.OpOr, token.LAND: ir.OpAnd, token.EQL: ir.OpEq, token.NEQ: ir.OpNe,
		token.LSS: ir.OpLt, token.LEQ: ir.OpLe, token.GTR: ir.OpGt, token.GEQ: ir.OpGe,
		token.ADD: ir.OpAdd, token.SUB: ir.OpSub, token.MUL: ir.OpMul, token.QUO: ir.OpDiv, token.REM: ir.OpRem,
	}
	assumedPrefixes  = map[token.Token]ir.Op{token.SUB: ir.OpNeg, token.NOT: ir.OpNot}
	assumedFunctions = map[string]ir.Op{"min": ir.OpMin, "max": ir.OpMax, "floordiv": ir.OpFloorDiv, "abs": ir.OpAbs}
	errNotArithmetic = errors.New("it may have only integers, + - * / %, min, max, comparisons, !, && and ||")
)

// assumptionIn returns a tree over the variables of f, without the types of its operations. Its integers are unbounded.
func assumptionIn(f *ir.Func, tree ast.Expr) (*ir.Expr, error) {
	var op ir.Op
	var operands []ast.Expr
	switch tree := tree.(type) {
	case *ast.ParenExpr:
		return assumptionIn(f, tree.X)
	case *ast.BasicLit:
		value, err := strconv.ParseInt(tree.Value, 0, 64)
		if err != nil {
			return nil, errNotArithmetic
		}
		return ir.IntConst(value), nil
	case *ast.BinaryExpr:
		op, operands = assumedOperators[tree.Op], []ast.Expr{tree.X, tree.Y}
	case *ast.UnaryExpr:
		op, operands = assumedPrefixes[tree.Op], []ast.Expr{tree.X}
	case *ast.CallExpr:
		if name, ok := tree.Fun.(*ast.Ident); ok && assumedFunctions[name.Name] != 0 && assumedFunctions[name.Name].Arity() == len(tree.Args) {
			op, operands = assumedFunctions[name.Name], tree.Args
		}
	default:
		place, err := placeIn(f, tree)
		if err != nil {
			return nil, err
		}
		if !place.Type.IsInteger() {
			return nil, fmt.Errorf("%s is not an integer", place.Shown())
		}
		return ir.Convert(ir.IntType, place), nil
	}
	if op == 0 {
		return nil, errNotArithmetic
	}
	made := &ir.Expr{Op: op}
	for _, operand := range operands {
		arg, err := assumptionIn(f, operand)
		if err != nil {
			return nil, err
		}
		made.Args = append(made.Args, arg)
	}
	return made, nil
}

// placeIn returns a parameter or a global of f, or a member of one, or what one leads to.
func placeIn(f *ir.Func, tree ast.Expr) (*ir.Expr, error) {
	switch tree := tree.(type) {
	case *ast.Ident:
		at := slices.IndexFunc(f.Vars, func(v *ir.Var) bool {
			return v.ShownName() == tree.Name && (v.Global != nil || int(v.ID) < len(f.Params))
		})
		if at < 0 {
			return nil, errNoSuchName
		}
		return f.Vars[at].Ref, nil
	case *ast.StarExpr:
		pointer, err := placeIn(f, tree.X)
		if err != nil || pointer.Type.Kind != ir.Pointer {
			return nil, errNoSuchName
		}
		return ir.Deref(pointer), nil
	case *ast.SelectorExpr:
		structure, err := placeIn(f, tree.X)
		if err != nil {
			return nil, err
		}
		if structure.Type.Kind == ir.Pointer {
			structure = ir.Deref(structure)
		}
		if field := structure.Type.Field(tree.Sel.Name); field != nil {
			return ir.Member(structure, field), nil
		}
		return nil, errNoSuchName
	}
	return nil, errNotArithmetic
}
