import { PathTemplate } from '../../core/match/path-template.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { MockwrightError } from '../../support/errors.js';
import { mapValues } from '../../support/objects.js';
import { suggestNearestName, truncate } from '../../support/text.js';
import type { AdminRoute } from './admin-route.js';

export interface AdminRouteMatch {
  route: AdminRoute;
  params: Record<string, string>;
}

/** A static path takes precedence over a path template, regardless of the order of `routes`. */
export function createRouter(
  routes: readonly AdminRoute[],
): (method: string, path: string) => AdminRouteMatch {
  const routesByKey = new Map(routes.map((route) => [route.route, route]));
  const templateRoutes = routes
    .filter(({ route }) => /[{*]/.test(route))
    .map((route) => ({ route, template: new PathTemplate(route.route) }));
  return (method, path) => {
    const routeKey = `${method} ${path.replace(/\/$/, '') || '/'}`;
    const staticRoute = routesByKey.get(routeKey);
    if (staticRoute && !/[{*]/.test(routeKey)) return { route: staticRoute, params: {} };
    for (const { route, template } of templateRoutes) {
      const values = template.extractVariables(routeKey);
      // `**` also matches an empty string, which is not a valid file name.
      if (values && values['**'] !== '') return { route, params: mapValues(values, percentDecode) };
    }
    throw new MockwrightError(
      `The admin API has no route "${truncate(routeKey, 200)}".${suggestNearestName(routeKey, routesByKey.keys())}`,
      'not-found',
    );
  };
}
