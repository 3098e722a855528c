import { throwInvalidValue } from '../helper-call.js';

/** Converts a Java locale such as `de_DE` to `de-DE`. */
export function toLanguageTag(locale: string): string {
  if (/^[a-z]{2,3}(_([A-Z]{2}|\d{3}))?$/.test(locale)) return locale.replace('_', '-');
  return throwInvalidValue('the locale', 'a name such as en or de_DE', locale);
}

// `Intl` has no country-to-currency lookup. Except for EUR, a currency code starts with its country
// code.
const EURO_COUNTRIES = 'AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK';
const CURRENCY_CODES =
  'AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN NOK NZD PEN PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR';

/** Returns `XXX`, the ISO 4217 code for no currency, if `languageTag` has no country. */
export function getCurrencyCode(languageTag: string): string {
  const [, country] = languageTag.split('-');
  if (country === undefined) return 'XXX';
  if (EURO_COUNTRIES.includes(country)) return 'EUR';
  return (
    CURRENCY_CODES.split(' ').find((code) => code.startsWith(country)) ??
    throwInvalidValue('the locale', 'of a country whose currency is known', languageTag)
  );
}
