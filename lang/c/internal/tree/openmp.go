package tree

import (
	"regexp"
	"strconv"
	"strings"
)

// A ParallelFor is a `#pragma omp parallel for` all of whose clauses are known.
type ParallelFor struct {
	Lists []ListClause
	Loops int // how many nested loops it shares out
	// NamesAll says that each variable of the loop must be in a clause, as with `default(none)`.
	NamesAll bool
	// Computes says that a clause evaluates an expression, as `if` and `num_threads` do.
	Computes bool
}

// A ListClause is a clause that lists variables, such as `reduction(+: a, b)`.
type ListClause struct {
	Kind     string
	Names    []string
	Operator string // of a reduction
	Step     int64  // of a linear
}

var (
	parallelFor  = regexp.MustCompile(`^\s*omp\s+parallel\s+for\b(\s+simd\b)?`)
	nextClause   = regexp.MustCompile(`^[\s,]*(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)`)
	plainName    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	plainOperand = regexp.MustCompile(`^\s*[a-z_]*\s*,?\s*\d*\s*$`)
)

// ParallelFor reads a pragma of the file. It returns nil for any other kind, and for one with a clause that is not known.
func (f *File) ParallelFor(p Pragma) *ParallelFor {
	start := parallelFor.FindString(p.Text)
	if start == "" {
		return nil
	}
	made := &ParallelFor{Loops: 1}
	for rest := p.Text[len(start):]; strings.TrimSpace(rest) != ""; {
		match := nextClause.FindStringSubmatch(rest)
		if match == nil || !made.add(match[1], strings.TrimSpace(match[2])) {
			return nil
		}
		rest = rest[len(match[0]):]
	}
	for _, c := range made.Lists {
		for _, name := range c.Names {
			if f.IsMacro(name) || !plainName.MatchString(name) {
				return nil
			}
		}
	}
	return made
}

// add reports whether it knows the clause.
func (p *ParallelFor) add(kind, operand string) bool {
	c := ListClause{Kind: kind}
	var err error
	switch kind {
	case "default":
		p.NamesAll = operand == "none"
		return p.NamesAll || operand == "shared"
	case "collapse":
		p.Loops, err = strconv.Atoi(operand)
		return err == nil && p.Loops > 0
	case "schedule", "proc_bind":
		p.Computes = p.Computes || !plainOperand.MatchString(operand)
		return true
	case "if", "num_threads":
		p.Computes = true
		return true
	case "reduction":
		c.Operator, operand, _ = strings.Cut(operand, ":")
		c.Operator = strings.TrimSpace(c.Operator)
	case "linear":
		names, step, hasStep := strings.Cut(operand, ":")
		operand, c.Step = names, 1
		if hasStep {
			c.Step, err = strconv.ParseInt(strings.TrimSpace(step), 0, 64)
		}
	case "private", "firstprivate", "lastprivate", "shared":
	default:
		return false
	}
	for name := range strings.SplitSeq(operand, ",") {
		c.Names = append(c.Names, strings.TrimSpace(name))
	}
	p.Lists = append(p.Lists, c)
	return err == nil
}
