package channel

import (
	"math"
	"regexp"
	"strconv"
)

// Tenant is one customer's name, links and look. Each field may be empty.
type Tenant struct {
	// Name is plain text that may come from users.
	Name string
	// AppURL is the root of the tenant's application, and BaseURL is where its users reach Belfry's handler.
	AppURL, BaseURL string
	// LogoURL is an absolute http or https URL of an image that needs no login.
	LogoURL string
	// Color is written as "#0a7d5a" or "#0a5".
	Color string
}

var shortColor, longColor = regexp.MustCompile(`^#(.)(.)(.)$`), regexp.MustCompile(`^#[[:xdigit:]]{6}$`)

// Colors returns Color with six digits, and black or white, whichever is easier to read on it.
// Both are empty if Color is not a color.
func (t Tenant) Colors() (background, text string) {
	background = shortColor.ReplaceAllString(t.Color, "#$1$1$2$2$3$3")
	if !longColor.MatchString(background) {
		return "", ""
	}
	// Relative luminance, as WCAG 2 defines it. At 0.179, black and white have the same contrast.
	var luminance float64
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		level, _ := strconv.ParseUint(background[1+2*i:3+2*i], 16, 8) // cannot fail: it has matched
		luminance += weight * math.Pow((float64(level)/255+0.055)/1.055, 2.4)
	}
	if luminance > 0.179 {
		return background, "#000000"
	}
	return background, "#ffffff"
}
