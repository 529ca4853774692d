// Finds the photos among what was picked or dropped. Each comes as a `file` with its `path`.

const IN_FOLDER = /\.(jpe?g|jfif|png|hei[cf]|avif|webp|tiff?|bmp|pdf|zip)$/i; // a folder holds videos too
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

function photosAmong(found) {
  const isPhoto = ({ path }) => !path.includes("/") || (IN_FOLDER.test(path) && !path.includes("/."));
  return found.filter(isPhoto).sort((one, other) => inOrder(one.path, other.path));
}

async function filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) return [{ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const reader = entry.createReader(), found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found;
    for (const each of some) found.push(...await filesIn(each));
  }
}

export const picked = (files) => photosAmong([...files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));

export async function dropped(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length === 0) return picked(transfer.files);
  return photosAmong((await Promise.all(entries.map(filesIn))).flat());
}
