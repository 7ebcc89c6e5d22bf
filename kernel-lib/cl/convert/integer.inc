// Converts ELEMENT, an integer type, to INTEGER with saturation, by clamping to the range that both
// types share.
INTERNAL vinteger JOIN(narrow_to_, INTEGER)(velement x) {
  const element low =
      (long)MIN_OF(INTEGER) > (long)MIN_OF(element) ? (element)MIN_OF(INTEGER) : MIN_OF(element);
  const element high =
      PRECISION_OF(INTEGER) < PRECISION_OF(element) ? (element)MAX_OF(INTEGER) : MAX_OF(element);
  velement raised = x > low ? x : (velement)low;
  return CAST(vinteger, raised < high ? raised : (velement)high);
}

EXPORT_CONVERSIONS(ELEMENT, INTEGER, , _rtz, WRAPPED)
EXPORT_CONVERSIONS(ELEMENT, INTEGER, _sat, _rtz, SATURATED)
