package effects_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/ir/effects"
)

func describe(a effects.Access) string {
	text := [...]string{"read", "write", "free", "address"}[a.Mode]
	if a.Possible {
		text += "?"
	}
	switch {
	case a.Var != nil:
		text += " " + a.Var.Name
	case a.Pointer() != nil:
		text += " at " + a.Pointer().String()
	case a.Form == effects.Errno:
		text += " errno"
	default:
		text += " anything"
	}
	for _, step := range a.Path() {
		if step.Field != nil {
			text += "." + step.Field.Name
		} else {
			text += fmt.Sprintf("[%s]", step.Subscript)
		}
	}
	for g := a.Guard; g != nil; g = g.Outer {
		text += fmt.Sprintf(" if %s is %t", g.Test, g.Holds)
	}
	return text
}

func TestAccesses(t *testing.T) {
	for statement, want := range map[string]string{
		"*(p + 1) := a[y]":                 "read y, read a[y], read p, write at p + 1",
		"a[b[0]] := *p":                    "read p, read at p, read b[0], write a[b[0]]",
		"p := &x":                          "address x, write p",
		"var c: [y]int":                    "read y, write c",
		"var d: [2]*int;free d[y]":         "read y, read d[y], free at d[y]",
		"y := g(b)":                        "read? b, read? anything, write? b, write? anything, write y",
		"write r > 0.0 && (true || y > 0)": "read r, read? y if true is false if r > 0.0 is true",
	} {
		_, n := lastOf(statement)
		var got []string
		for a := range effects.GuardedAccesses(n.Stmt) {
			got = append(got, describe(a))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}

func TestAccessesDoNotAllocate(t *testing.T) {
	f, n := lastOf("write y > 0 && a[y] > *p")
	addressed, count := effects.AliasesIn(f), 0
	allocations := testing.AllocsPerRun(10, func() {
		for range effects.Accesses(n.Stmt) {
			count++
		}
		if addressed.Uses(n.Stmt, f.Vars[0]) && addressed.Transparent(n.Stmt, n.Src) {
			count++
		}
	})
	if allocations != 0 || count == 0 {
		t.Errorf("%v allocations for %d accesses", allocations, count)
	}
}

func TestAccessesOfTheNewForms(t *testing.T) {
	for statement, want := range map[string]string{
		"r.x := s.y":                "read s.y, read r, write at r.x",
		"rows[1][x] := 0":           "read rows, read at rows[1], read x, write at rows[1][x]",
		"write grid[x][0]":          "read grid, read x, read m, read at grid[x][0]",
		"a := &b[x]":                "read b, read x, address at b[x], write a",
		"memset(a, 0, u64(4))":      "read a, write? at a",
		"size := strlen(bytes)":     "read bytes, read? at bytes, write size",
		"raw := malloc(u64(4))":     "write? errno, write raw",
		"var local: [2]int32 unset": "write local",
	} {
		_, _, s := lastTwo(statement)
		var got []string
		for a := range effects.Accesses(s) {
			got = append(got, describe(a))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
