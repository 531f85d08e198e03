package grade

import (
	"encoding/binary"

	"transcheck/ir"
)

// canonical returns a text that two programs share if they do the same statements along the same edges. It leaves out
// skips, layout, and the names of the variables that the original, which may be nil, lacks. Of unreachable statements
// it has only their number.
func canonical(prog, original *ir.Program) string {
	var s canonicalizer
	for i, fn := range prog.Funcs {
		s.named, s.others = 0, nil
		if original != nil {
			s.named = len(original.Funcs[i].Vars)
		}
		s.function(fn)
	}
	return string(s.text)
}

type canonicalizer struct {
	text   []byte
	named  int             // the variables below this ID keep their identity
	others map[*ir.Var]int // the rest, numbered as they come
}

func (s *canonicalizer) put(numbers ...int) {
	for _, n := range numbers {
		s.text = binary.AppendVarint(s.text, int64(n))
	}
}

func (s *canonicalizer) function(fn *ir.Func) {
	number, queue := make([]int, len(fn.Nodes)), []*ir.Node{fn.Entry}
	for i := 0; i < len(queue); i++ {
		n := queue[i]
		s.put(int(n.Kind))
		s.expr(n.Dst)
		s.expr(n.Src)
		for _, to := range n.Succs() {
			for left := len(fn.Nodes); to.Kind == ir.Skip && left > 0; left-- { // skips may form a cycle
				to = to.Succ[0]
			}
			if number[to.ID] == 0 {
				number[to.ID] = len(queue)
				queue = append(queue, to)
			}
			s.put(number[to.ID])
		}
	}
	unreached := 0
	for _, n := range fn.Nodes {
		if !n.Removed && n.Kind != ir.Skip && number[n.ID] == 0 {
			unreached++
		}
	}
	s.put(-1, unreached)
}

func (s *canonicalizer) expr(root *ir.Expr) {
	root.Walk(func(e *ir.Expr) {
		s.put(int(e.Op), len(e.Args), int(e.Bits))
		if e.Type != nil {
			s.put(int(e.Type.Kind))
		}
		if e.Callee != nil {
			s.put(e.Callee.Index)
		}
		if e.Var != nil {
			s.put(s.numberOf(e.Var))
		}
	})
	s.put(0)
}

func (s *canonicalizer) numberOf(v *ir.Var) int {
	if int(v.ID) < s.named {
		return int(v.ID)
	}
	if s.others == nil {
		s.others = map[*ir.Var]int{}
	}
	if s.others[v] == 0 {
		s.others[v] = -len(s.others) - 1
	}
	return s.others[v]
}
