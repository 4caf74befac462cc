package policy

// Recipient is whom a delivery is for.
type Recipient int

// The kinds of recipient.
const (
	User Recipient = iota
	Guest
	Destination
)

// RecipientOf tells them apart by what a delivery stores. Of the two that have no user, only a guest has a category.
func RecipientOf(userID, category string) Recipient {
	switch {
	case userID != "":
		return User
	case category != "":
		return Guest
	default:
		return Destination
	}
}
