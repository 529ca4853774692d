// The server makes texts.js for each request. This describes it for the type check.

declare const settings: {
  language: string;
  texts: Record<string, string>;
  max_upload_mb: number;
  for_phones: boolean;
};
export default settings;
