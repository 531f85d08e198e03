package equiv

import (
	"transcheck/equiv/internal/symbolic"
)

// withdrawUnsupported withdraws each proof that rests on something which has none. A proof takes a function that it
// does not execute in line for the same in both programs, and so it does with all that unknown code may use. What is
// left holds by induction on the depth of calls, recursion included.
func (s *search) withdrawUnsupported(callees *symbolic.Callees) {
	w := &withdrawal{causes: make([]string, len(s.all))}
	for _, u := range s.all {
		switch {
		case u.obstacle != "":
			w.add(u, u.name+", "+u.obstacle)
		case u.target != nil && u.target.Verdict != Proved:
			w.add(u, u.name)
		case u.isFunc() && !u.isPair && (u.addressTaken || !u.isInlined(callees)):
			w.add(u, u.name+", which has no version to be compared with")
		}
	}
	for escaped := false; len(w.work) > 0; w.work = w.work[1:] {
		u := w.work[0]
		verb := "it uses "
		if u.isFunc() {
			verb = "it calls "
		}
		for _, user := range u.users {
			w.withdraw(user, verb+w.causes[u.id])
		}
		if u.hasEscaped() && !escaped {
			escaped = true
			for _, caller := range s.where(func(c *symbol) bool { return c.callsUnknown }) {
				w.withdraw(caller, "it calls code that may use "+w.causes[u.id])
			}
		}
	}
}

// A withdrawal holds the symbols on which no proof may rest.
type withdrawal struct {
	causes []string // by ID: the symbol's name, perhaps with what is wrong with it; "" if it is not one of them
	work   []*symbol
}

func (w *withdrawal) add(s *symbol, cause string) {
	if w.causes[s.id] == "" {
		w.causes[s.id] = cause
		w.work = append(w.work, s)
	}
}

func (w *withdrawal) withdraw(s *symbol, why string) {
	if t := s.target; t != nil && t.Verdict == Proved {
		t.Verdict = 0
		t.Relation, t.Method = nil, ""
		t.Unproved = why
	}
	w.add(s, s.name)
}

func (s *symbol) isInlined(callees *symbolic.Callees) bool {
	for _, f := range s.funcs {
		if f != nil && callees.Treatment(f.Signature) != symbolic.Inlined {
			return false
		}
	}
	return true
}
