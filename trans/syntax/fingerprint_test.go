package syntax

import (
	"reflect"
	"testing"

	"transcheck/ir"
)

// A field that the fingerprint misses would give one rule the verdict of another.
func TestTheFingerprintKnowsEveryField(t *testing.T) {
	for _, c := range []struct {
		of     any
		fields int
	}{
		{Case{}, 10}, {Action{}, 9}, {Stmt{}, 17}, {Substitution{}, 2}, {Formula{}, 14}, {Dep{}, 3}, {DepLevel{}, 6},
		{ir.Stmt{}, 3}, {ir.Expr{}, 8},
	} {
		if of := reflect.TypeOf(c.of); of.NumField() != c.fields {
			t.Errorf("%s has %d fields, not %d: add the new one to fingerprint.go if it has a meaning", of, of.NumField(), c.fields)
		}
	}
}
