// Written by companion/data.py.
declare const OFFER: Offering;
