"""The linear chain that the HMM, the CRFs and every decoder of span tags share."""
