// Package modeltest checks Belfry's promises where features meet. It plays random
// histories through the public API, and compares what happens with a model that
// shares no logic with Belfry. It has test files only.
//
//	go test ./internal/modeltest                        # the first few seeds
//	MODEL_SEEDS=500 go test ./internal/modeltest        # seeds 1 to 500
//	MODEL_SEEDS=317-317 go test ./internal/modeltest    # one seed again
//
// A seed fixes the choices of a history. It cannot fix the jitter of retries or
// the winner of a race, so a failure may need -count to show again.
//
// The model keeps every state that the world has been in. Work that runs beside
// the test may have read any state since it began, so a fact that has changed
// since then counts as maybe, and either outcome is right.
//
// To cover a new feature:
//
//   - Something that a caller, a user or an operator does is a row of actions, in actions_test.go.
//   - What that changes is a fact, in world_test.go.
//   - A reason to tell somebody is in reasons_test.go.
//   - A reason not to tell somebody is a row of rules, in rules_test.go.
//   - Anything else that must hold after each step is a row of checks, in model_test.go.
package modeltest
