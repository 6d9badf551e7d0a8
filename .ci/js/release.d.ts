// Written by companion/site.py.
declare const RELEASE: { digest: string; files: Record<string, string> };
