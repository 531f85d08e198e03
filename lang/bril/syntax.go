package bril

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"transcheck/ir"
)

// A program is a Bril program as it is written, jumps and all. It is well formed, and never changes.
type program struct {
	source   *ir.Source // what positions refer to
	funcs    []*function
	comments []comment      // in source order
	index    map[string]int // of funcs, by name
}

type function struct {
	name          string
	params        []variable
	result        *ir.Type // or nil
	instrs        []instr
	pos, end      ir.Pos // of its name and its closing brace
	line, endLine int32

	// What checking finds.
	vars   []variable     // the parameters come first
	slots  map[string]int // indices of vars
	labels map[string]int // indices of instrs
}

type variable struct {
	name string
	typ  *ir.Type
	pos  ir.Pos
}

// An instr is an instruction, or with opLabel the label labels[0].
type instr struct {
	op                  opcode
	dest                string
	typ                 *ir.Type // of dest
	args, funcs, labels []string
	bits                uint64 // of a constant, as in ir.Expr
	pos                 ir.Pos
	line                int32
}

type comment struct {
	text     string
	pos      ir.Pos
	line     int32
	trailing bool // something stands before it on its line
}

// Bril's types are held as those of ir that behave as they do.
var (
	intType   = ir.Basic(ir.I64)
	boolType  = ir.Basic(ir.Bool)
	floatType = ir.Basic(ir.Float)
	charType  = ir.Basic(ir.U32)
)

func typeNamed(name string) (*ir.Type, error) {
	for _, t := range [...]*ir.Type{intType, boolType, floatType, charType} {
		if typeName(t) == name {
			return t, nil
		}
	}
	return nil, fmt.Errorf("unsupported type %q: there are int, bool, float, char and ptr<T>", name)
}

// typeName returns t as the text format writes it.
func typeName(t *ir.Type) string {
	switch t.Kind {
	case ir.Pointer:
		return "ptr<" + typeName(t.Elem) + ">"
	case ir.I64:
		return "int"
	case ir.U32:
		return "char"
	}
	return t.String()
}

// setNumber gives a constant the value of a numeral, and if it has no type, the numeral's.
func (in *instr) setNumber(text string) error {
	whole, notWhole := strconv.ParseInt(text, 10, 64)
	v, err := strconv.ParseFloat(text, 64)
	if in.typ == nil {
		in.typ = intType
		if strings.ContainsAny(text, ".eE") {
			in.typ = floatType
		}
	}
	switch {
	case err != nil || math.IsInf(v, 0) || math.IsNaN(v):
		return fmt.Errorf("%s is not a number that a float can hold", text)
	case in.typ == floatType:
		in.bits = math.Float64bits(v)
	case in.typ != intType:
		return fmt.Errorf("%s is not a value of type %s", text, typeName(in.typ))
	case notWhole == nil:
		in.bits = uint64(whole)
	case v == math.Trunc(v) && math.Abs(v) < 1<<63: // as JavaScript may write an integer: 1e3
		in.bits = uint64(int64(v))
	default:
		return fmt.Errorf("%s is not a 64-bit integer", text)
	}
	return nil
}

// setValue gives a constant a value of type t, and if it has no type, that one.
func (in *instr) setValue(t *ir.Type, bits uint64) error {
	if in.typ != nil && in.typ != t {
		return fmt.Errorf("a %s is not a value of type %s", typeName(t), typeName(in.typ))
	}
	in.typ, in.bits = t, bits
	return nil
}

// numeral returns an int, a bool or a finite float as both formats write it.
func (in *instr) numeral() string {
	switch in.typ {
	case boolType:
		return strconv.FormatBool(in.bits != 0)
	case floatType:
		return ir.FloatConst(math.Float64frombits(in.bits)).String()
	}
	return strconv.FormatInt(int64(in.bits), 10)
}

func fromBool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// recoverError ends the panic by which a pass gives up with an *ir.Error, and stores that error.
func recoverError(err *error) {
	switch r := recover().(type) {
	case nil:
	case *ir.Error:
		*err = r
	default:
		panic(r)
	}
}
