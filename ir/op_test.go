package ir_test

import (
	"cmp"
	"testing"

	"transcheck/ir"
	"transcheck/ir/interp"
)

func TestComparisonTablesAgreeWithTheInterpreter(t *testing.T) {
	holds := func(op ir.Op, x, y int64) bool {
		value, _ := interp.Fold(ir.Binary(op, ir.IntConst(x), ir.IntConst(y)))
		return value.Bits != 0
	}
	ops := ir.Ops(ir.Op.IsComparison)
	if len(ops) != 6 {
		t.Fatalf("the comparisons are %v", ops)
	}
	for _, op := range ops {
		for x := range int64(3) {
			want := holds(op, x, 1)
			if op.Holds(cmp.Compare(x, 1)) != want || holds(op.Mirrored(), 1, x) != want || holds(op.Negated(), x, 1) == want {
				t.Errorf("the tables are wrong about %d %s 1", x, op)
			}
		}
	}
}

func TestEachBuiltinIsFoundByItsName(t *testing.T) {
	for _, name := range ir.BuiltinNames() {
		if op := ir.BuiltinNamed(name); op.String() != name || op.Arity() == 0 {
			t.Errorf("%s is found as %q, with %d arguments", name, op, op.Arity())
		}
	}
}
