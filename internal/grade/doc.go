// Package grade marks coursework: formulas, rules and optimised programs, each against a reference answer.
// docs/instructors.md defines an assignment and how points are given.
//
//	assignment, err := grade.Load("assignment.toml")
//	mark, err := assignment.Tasks[0].Mark(ctx, "submissions/ada")
//	fmt.Println(mark.Score, mark.Summary, mark.Feedback)
//
// Each kind of task has a judge (formula.go, rule.go, program.go). The first two try an answer on a corpus of given and
// generated programs (corpus.go); a sound rule earns by its outcome (scoring.go), often in one of the costs of cost.go.
// No solver and no clock gives or takes a point: all work is counted in steps, and what cannot be decided
// is marked for [Review]. So a full mark says that tests found no fault, not that there is none.
//
// An Assignment belongs to one goroutine. [Assignment.Class] marks many submissions in worker processes, which also
// outlive an answer that exhausts the memory or the stack.
package grade
