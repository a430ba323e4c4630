const LAST_AT = /^([^#]+)@([^@#/]+)(#.*)?$/;
const GITHUB_REPOSITORY = /^(?:(?:https:\/\/)?github\.com\/)?[A-Za-z0-9][\w-]*\/[\w.-]+$/;
const CLONE_URL = /^\w[\w.@+-]+:.*\.git$/;

/** Reads `acme/kit@tdd` as the source `acme/kit` and the name `tdd`. Anywhere else, as in a folder's name, an `@` stays. */
export function withTypedName<Request extends { source: string; names?: readonly string[] }>(
  request: Request,
): Request {
  const [, source = "", name, ref = ""] = LAST_AT.exec(request.source) ?? [];
  if (!name || !(GITHUB_REPOSITORY.test(source) || CLONE_URL.test(source))) return request;
  return { ...request, source: source + ref, names: [name, ...(request.names ?? [])] };
}
