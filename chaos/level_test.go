package main

import "testing"

func TestLevelled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		megabytes []float64
		level     bool
	}{
		"warms up, then flat": {[]float64{10, 60, 100, 104, 99, 103, 101, 105, 100}, true},
		"one spike":           {[]float64{100, 100, 100, 100, 100, 100, 100, 400, 100}, true},
		"grows steadily":      {[]float64{10, 20, 30, 40, 50, 60, 70, 80, 90}, false},
	} {
		var samples []sample
		for _, size := range c.megabytes {
			samples = append(samples, sample{{"event", "MB", size}})
		}
		if err := levelled(samples); (err == nil) != c.level {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
