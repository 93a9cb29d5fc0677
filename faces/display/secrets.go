package display

import (
	"fmt"
	"strings"

	"mcpg/redact"
	"mcpg/session/analysis/export"
)

// SuspectsHeading introduces the values that an export leaves in the clear. Without any, it is still no all-clear.
func SuspectsHeading(secrets export.Secrets) string {
	count := secrets.SuspectCount
	var heading string
	switch {
	case count == 0:
		return "Masking can miss a secret, so read the export before you share it."
	case count == 1:
		heading = "1 value in the clear looks generated and secret"
	case count >= redact.MostCounted:
		heading = fmt.Sprintf("%d or more values in the clear look generated and secret", count)
	default:
		heading = fmt.Sprintf("%d values in the clear look generated and secret", count)
	}
	if len(secrets.Suspects) < count {
		heading += fmt.Sprintf("; the likeliest %d are listed", len(secrets.Suspects))
	}
	return heading + ". Others may have been missed."
}

// Suspect words a value in the clear, with its places, on one Safe line.
func Suspect(suspect redact.Suspect) string {
	places := make([]string, len(suspect.Places))
	for i, place := range suspect.Places {
		places[i] = place.String()
	}
	if suspect.Count > len(places) {
		places = append(places, fmt.Sprintf("%d times in all", suspect.Count))
	}
	return Line(fmt.Sprintf("%s… (%d characters) at %s", suspect.Start, suspect.Length, strings.Join(places, "; ")))
}
