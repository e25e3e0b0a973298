// In the pages a label is one string, so that marks, drafts and undo serve finding and sorting alike.
// The API gives a class in a field of its own.

const CLASS = "class:";

export const classLabel = (name) => CLASS + name;
export const classIn = (label) => (label?.startsWith(CLASS) ? label.slice(CLASS.length) : null);

/** Takes anything of the API's that has a `label`. */
export const fromApi = (item) =>
  item.label === "relevant" && item.class ? { ...item, label: classLabel(item.class) } : item;

export const forApi = ({ label, ...rest }) => (classIn(label) ? { ...rest, class: classIn(label) } : { ...rest, label });
