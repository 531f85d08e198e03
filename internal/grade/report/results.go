package report

import (
	"bytes"
	"encoding/json"
	"strconv"

	"transcheck/internal/grade"
)

// Gradescope returns a student's results.json, by https://gradescope-autograders.readthedocs.io/en/latest/specs/.
// Each format is set to "text", since some default to HTML.
func Gradescope(g *grade.Grades, s *grade.Student) []byte {
	type object = map[string]any
	var tests []object
	for i, m := range s.Marks {
		test := object{
			"number": strconv.Itoa(i + 1), "name": m.Title, "score": m.Score, "max_score": m.Points,
			"status": "failed", "output": explanation(m), "tags": []grade.Status{m.Status}, "visibility": "visible",
		}
		tests = append(tests, test)
		if m.Status == grade.Full {
			test["status"] = "passed"
		}
	}
	return encode(object{
		"score": s.Score, "output": headline(g, s), "tests": tests, "visibility": "visible", "stdout_visibility": "hidden",
		"output_format": "text", "test_output_format": "text", "test_name_format": "text",
	})
}

// PrairieLearn returns a student's results.json, by https://prairielearn.readthedocs.io/en/latest/externalGrading/.
// A submission of which nothing could be read is not gradable, and so costs no attempt.
func PrairieLearn(g *grade.Grades, s *grade.Student) []byte {
	type object = map[string]any
	var tests []object
	var unread []string
	for _, m := range s.Marks {
		tests = append(tests, object{
			"name": m.Title, "points": m.Score, "max_points": m.Points, "message": summary(m), "output": m.Feedback,
		})
		if m.Status == grade.Invalid || m.Status == grade.Missing {
			unread = append(unread, m.Summary)
		}
	}
	results := object{"gradable": len(unread) < len(tests), "score": s.Score / g.Points, "message": headline(g, s), "tests": tests}
	if len(unread) == len(tests) {
		results["format_errors"] = unread
	}
	return encode(results)
}

func headline(g *grade.Grades, s *grade.Student) string {
	line := g.Title + ": " + outOf(s.Score, g.Points)
	if s.Review {
		line += " so far; a task is marked for the instructor"
	}
	return line
}

// encode leaves <, > and & as they are, since their escapes would make the feedback six times as long.
func encode(v any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(v) // texts and finite numbers always have a JSON form
	return b.Bytes()
}
