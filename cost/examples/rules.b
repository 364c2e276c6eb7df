# A shop's rules for orders. The host calls `init` once, and `review` for each order.
implement Rules;

include "shop.m";
	shop: Shop;

Rules: module
{
	init: fn();
	review: fn(customer: string, basket: list of (string, int)): (real, string);
};

suspended: list of string;

init()
{
	shop = load Shop Shop->PATH;
	suspended = shop->suspended();
}

# The price of a basket, and a note for the receipt.
review(customer: string, basket: list of (string, int)): (real, string)
{
	if(issuspended(customer))
		raise "account suspended";
	total := 0.0;
	for(; basket != nil; basket = tl basket) {
		(item, quantity) := hd basket;
		total += shop->price(item) * real quantity;
	}
	if(total >= 50.0)
		return (total * 0.9, "10% off");
	return (total, "full price");
}

issuspended(customer: string): int
{
	rest := suspended;
	for(i := 0; i < len suspended; i++) {
		if(hd rest == customer)
			return 1;
		rest = tl rest;
	}
	return 0;
}
