	total += n;
